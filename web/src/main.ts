import "@xterm/xterm/css/xterm.css";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/pages.css";
import "./styles/workspace.css";
import "./styles/task.css";
import "./styles/editor.css";
import "./styles/record.css";
import "./styles/class.css";
import "./styles/exam.css";
import "./styles/lti.css";

import { h, render } from "preact";
import { App } from "./app";

render(h(App, null), document.body);
