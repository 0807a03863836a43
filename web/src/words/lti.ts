import { language } from ".";

const en = {
  opening: "Signing you in…",
  beginInLms: "Open this from your course in the LMS.",
  lmsRefused: (why: string) => `The LMS refused the launch: ${why}`,
  needsWindow: "labrun needs a window of its own",
  needsWindowHelp: "If this page has been open for some minutes, reload it first.",
  openWindow: "Open in a new window",
  pickAssignment: "Pick an assignment",
  pick: "Pick",
  points: (points: number) => `${points} point${points === 1 ? "" : "s"}`,

  scores: "Scores in the LMS",
  undelivered: (count: number) => `${count} not delivered`,
  nobodyBegun: "Nobody has begun this assignment.",
  learner: "Learner",
  score: "Score",
  delivery: "Delivery",
  provisional: "provisional",
  provisionalHelp: "A provisional score is the one that the learner sees, without hidden checks. The mark replaces it.",
  delivered: (time: string) => `Delivered, ${time}`,
  failed: (time: string) => `Not delivered. Next try: ${time}`,
  noScore: "No score to send yet",
  onlyEarlier: (score: string) => `No score to send now. The LMS has ${score}.`,
  states: {
    queued: "Waiting to be sent",
    "no-line-item": "Not delivered: no launch of this assignment gave a gradebook column",
    "no-launch": "Not delivered: came by a link, and never from the LMS",
  },
  retry: "Retry now",
};

// Model-translated from the English.
const ja: typeof en = {
  opening: "サインインしています…",
  beginInLms: "LMS のコースから開いてください。",
  lmsRefused: (why) => `LMS が起動を拒否しました: ${why}`,
  needsWindow: "labrun は専用のウィンドウで開きます",
  needsWindowHelp: "このページを開いてから数分たっている場合は、先に再読み込みしてください。",
  openWindow: "新しいウィンドウで開く",
  pickAssignment: "課題を選択",
  pick: "選択",
  points: (points) => `${points} 点`,

  scores: "LMS の得点",
  undelivered: (count) => `未送信 ${count} 件`,
  nobodyBegun: "この課題を始めた人はいません。",
  learner: "受講者",
  score: "得点",
  delivery: "送信状況",
  provisional: "暫定",
  provisionalHelp: "暫定の得点は受講者に見えている得点で、非公開のチェックを含みません。採点後に置き換わります。",
  delivered: (time) => `送信済み (${time})`,
  failed: (time) => `未送信。次の試行: ${time}`,
  noScore: "送信する得点はまだありません",
  onlyEarlier: (score) => `いま送信する得点はありません。LMS の得点は ${score} です。`,
  states: {
    queued: "送信待ち",
    "no-line-item": "未送信: この課題の起動時に成績表の列が渡されていません",
    "no-launch": "未送信: リンクから参加しており、LMS からは起動していません",
  },
  retry: "今すぐ再試行",
};

export function ltiWords(): typeof en {
  return language.value === "ja" ? ja : en;
}
