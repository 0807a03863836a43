import { ClassPage } from "./class/page";
import { LtiPage } from "./lti/launch";
import { EnterPage } from "./pages/enter";
import { HomePage } from "./pages/home";
import { LabPage, WatchPage } from "./pages/lab";
import { Dialogs } from "./ui/dialog";
import { Toasts } from "./ui/toast";

function Page() {
  const [section, assignment, learner] = location.pathname.split("/").slice(1).map(decodeURIComponent);
  if (section === "enter") return <EnterPage />;
  if (section === "lti") return <LtiPage />;
  if (section === "lab" && assignment) return <LabPage assignment={assignment} />;
  if (section === "class" && assignment && learner) return <WatchPage assignment={assignment} learner={learner} />;
  if (section === "class") return <ClassPage />;
  return <HomePage />;
}

export function App() {
  return (
    <>
      <Page />
      <Dialogs />
      <Toasts />
    </>
  );
}
