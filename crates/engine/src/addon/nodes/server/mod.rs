//! What answers when the API server calls a simulated node: it gives logs, and refuses all else with the reason.

mod logs;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use futures::stream::{self, BoxStream};
use futures::{Stream, StreamExt};
use http::{Request, Response, StatusCode};
use http_body_util::StreamBody;
use hyper::body::{Bytes, Frame, Incoming};
use hyper_util::rt::TokioIo;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::PrivatePkcs8KeyDer;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio_rustls::TlsAcceptor;

use crate::cluster::Api;
use crate::error::{Context, Error, Result};
use crate::lab::Simulate;

/// Why nothing can be run in a container, or sent to one.
pub const NO_CONTAINERS: &str = "this lab's nodes are a stand-in and run no containers";
/// What an author can do about that.
pub const REMEDY: &str = "Only a lab with real Pods (`needs: [pods]`) allows this.";
pub const KUBELET_PORT: u16 = 10250;
/// After a failure to accept, such as for want of file descriptors.
const PAUSE: Duration = Duration::from_millis(100);

type Answer = Response<StreamBody<BoxStream<'static, Result<Frame<Bytes>, Infallible>>>>;

struct Server {
    api: Api,
    simulate: Simulate,
    tls: TlsAcceptor,
}

pub async fn run(tunnel: UnixListener, api: Api, simulate: Simulate) -> Result<()> {
    let server = Arc::new(Server { api, simulate, tls: tls()? });
    loop {
        let Ok((connection, _)) = tunnel.accept().await else {
            tokio::time::sleep(PAUSE).await;
            continue;
        };
        let server = Arc::clone(&server);
        tokio::spawn(async move {
            if let Err(error) = serve(server, connection).await {
                tracing::debug!("{error}");
            }
        });
    }
}

/// The API server speaks only TLS to a kubelet, and takes any certificate.
fn tls() -> Result<TlsAcceptor> {
    let what = "make the simulated nodes' certificate";
    let made = rcgen::generate_simple_self_signed(["simulated".to_owned()]).context(what)?;
    let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
    let provider = CryptoProvider::get_default().ok_or_else(|| Error::environment("TLS has not been set up"))?;
    let config = rustls::ServerConfig::builder_with_provider(Arc::clone(provider));
    let config = config.with_safe_default_protocol_versions().context(what)?.with_no_client_auth();
    Ok(Arc::new(config.with_single_cert(vec![made.cert.into()], key.into()).context(what)?).into())
}

/// A connection begins with `CONNECT HOST:PORT`. The host is never called: one server stands for every kubelet.
async fn serve(server: Arc<Server>, connection: UnixStream) -> Result<()> {
    let what = "answer the API server";
    let mut connection = BufReader::new(connection);
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") && connection.read_line(&mut head).await.context(what)? > 0 {}
    if !head.split(' ').nth(1).is_some_and(|target| target.ends_with(&format!(":{KUBELET_PORT}"))) {
        // The API server passes on only this line.
        let refusal = format!("HTTP/1.1 502 Nothing listens there: {NO_CONTAINERS}\r\n\r\n");
        return connection.write_all(refusal.as_bytes()).await.context(what);
    }
    connection.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.context(what)?;
    let connection = TokioIo::new(server.tls.accept(connection).await.context(what)?);
    let service = hyper::service::service_fn(|request| answer(Arc::clone(&server), request));
    hyper::server::conn::http1::Builder::new().serve_connection(connection, service).await.context(what)
}

async fn answer(server: Arc<Server>, request: Request<Incoming>) -> Result<Answer> {
    let path: Vec<_> = request.uri().path().split('/').skip(1).collect();
    Ok(match path[..] {
        ["containerLogs", namespace, pod, container] => {
            let options = logs::Options::parse(request.uri().query().unwrap_or_default(), jiff::Timestamp::now());
            match logs::read(server, [namespace, pod, container], options).await? {
                Ok(lines) => respond(StatusCode::OK, lines),
                Err(refusal) => respond(StatusCode::BAD_REQUEST, stream::iter([refusal.into_bytes()])),
            }
        }
        ["exec", ..] => refuse("cannot run a command or copy a file"),
        ["attach", ..] => refuse("cannot attach"),
        ["portForward", ..] => refuse("cannot forward a port"),
        _ => refuse("cannot give anything but a container's logs"),
    })
}

/// kubectl shows the message of a `Status` as it is.
fn refuse(what: &str) -> Answer {
    let status = json!({
        "apiVersion": "v1",
        "kind": "Status",
        "status": "Failure",
        "reason": "BadRequest",
        "code": 400,
        "message": format!("{what}: {NO_CONTAINERS}. {REMEDY}"),
    });
    let mut answer = respond(StatusCode::BAD_REQUEST, stream::iter([status.to_string().into_bytes()]));
    answer.headers_mut().insert(http::header::CONTENT_TYPE, http::HeaderValue::from_static("application/json"));
    answer
}

fn respond(code: StatusCode, content: impl Stream<Item = Vec<u8>> + Send + 'static) -> Answer {
    let mut answer = Response::new(StreamBody::new(content.map(|bytes| Ok(Frame::data(bytes.into()))).boxed()));
    *answer.status_mut() = code;
    answer
}
