# A container in which a learner takes labs. It needs no privileges and no Docker inside. See docs/learner/installing.md.

# The second needs a C library at least as new as the first.
ARG BUILDER=rust:1.95-bookworm
ARG BASE=debian:bookworm-slim

FROM ${BUILDER} AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path . --root /built
# A lab that needs other programs fetches them when it starts.
ENV XDG_CACHE_HOME=/cache
RUN /built/bin/labrun setup op-scale --web && rm -rf /cache/labrun/programs/deno-* /cache/labrun/programs/esbuild-*

FROM ${BASE}
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates git less nano procps vim \
  && rm -rf /var/lib/apt/lists/* && useradd --uid 1000 --create-home --shell /bin/bash learner
COPY --from=build /built/bin/labrun /usr/local/bin/
COPY --from=build --chown=learner:learner /cache /home/learner/.cache
ENV LANG=C.UTF-8 SHELL=/bin/bash
USER learner
WORKDIR /home/learner
