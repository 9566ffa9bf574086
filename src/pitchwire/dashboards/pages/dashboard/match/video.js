// Plays the user's local video file of the match. The file is never uploaded.

import { h } from "../../shared/hyperscript.js";
import { SHOOTOUT } from "../../shared/football.js";
import { showError } from "../store.js";
import { buildChannelName } from "../channel-client.js";
import { requestRender } from "../render-scheduler.js";
import { renderCard } from "../widgets.js";

/** The same margins as in `pitchwire clips`. */
const LEAD_IN_SECONDS = 10;
const LEAD_OUT_SECONDS = 5;
const PERIOD_LABELS = {
  1: "1st half",
  2: "2nd half",
  3: "Extra time 1",
  4: "Extra time 2",
  [SHOOTOUT]: "Penalties",
};

/** The open file: its storage `key`, `name` and `url`, and `kickoffs`, video seconds by period. */
let openedVideo = null;
/** The range being played, `from` and `to`, in video seconds. */
let clip = null;

const getStorageKey = ({ competition, match }) =>
  `pitchwire kick-offs ${buildChannelName(competition, match)}`;
const getOpenedVideo = (summary) => openedVideo?.key === getStorageKey(summary) && openedVideo;
const getVideoElement = () => document.querySelector("video");

function closeVideo() {
  if (openedVideo) URL.revokeObjectURL(openedVideo.url);
  openedVideo = null;
  clip = null;
  requestRender();
}

function openVideo(key, file) {
  closeVideo();
  openedVideo = { key, name: file.name, url: URL.createObjectURL(file), kickoffs: {} };
  try {
    Object.assign(openedVideo.kickoffs, JSON.parse(localStorage.getItem(key)));
  } catch {
    // Storage is blocked, so the kick-offs last only until the page is closed.
  }
}

function markKickoff(period) {
  openedVideo.kickoffs[period] = Number(getVideoElement().currentTime.toFixed(1));
  requestRender();
  try {
    localStorage.setItem(openedVideo.key, JSON.stringify(openedVideo.kickoffs));
  } catch {
    showError("This browser will not remember the kick-offs.");
  }
}

export function playPhase(summary, { period, start, end }) {
  const kickoff = getOpenedVideo(summary).kickoffs?.[period];
  if (kickoff === undefined || !getVideoElement()) return;
  const video = getVideoElement();
  const from = Math.max(kickoff + start - LEAD_IN_SECONDS, 0);
  if (from >= video.duration) return showError("The video ends before this phase.");
  clip = { from, to: kickoff + end + LEAD_OUT_SECONDS };
  video.currentTime = from;
  video.scrollIntoView({ block: "nearest" });
  video.play().catch(() => {}); // Interrupted by a pause or another phase.
}

/** Pauses at the end of the clip. Seeking outside the clip cancels it without pausing. */
function stopAfterPhase({ target: video }) {
  if (!clip || (video.currentTime > clip.from - 1 && video.currentTime < clip.to)) return;
  if (Math.abs(video.currentTime - clip.to) < 1) video.pause();
  clip = null;
}

function handlePlaybackError() {
  showError(`This browser cannot play ${openedVideo.name}. Every browser plays MP4 with H.264.`);
  closeVideo();
}

export function renderVideoButton(summary) {
  if (getOpenedVideo(summary)) return h("button", { onclick: closeVideo }, "Close video");
  const handleChange = ({ target }) =>
    target.files[0] && openVideo(getStorageKey(summary), target.files[0]);
  return h(
    "label.button",
    "Open video",
    h("input.visually-hidden", { type: "file", accept: "video/*", onchange: handleChange }),
  );
}

/** Formats `seconds` as `pitchwire clips` takes an offset, such as 64:30.5. */
const formatVideoTime = (seconds) =>
  `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(1).padStart(4, "0")}`;

/** `phase` is the selected phase, if any. */
export function renderVideoCard({ present: { summary } }, phase) {
  const video = getOpenedVideo(summary);
  if (!video) return null;
  const { url, kickoffs } = video;
  const renderKickoffButton = (period) =>
    h(
      "button",
      { onclick: () => markKickoff(period), title: "The video is at this period's kick-off" },
      period in kickoffs
        ? [`${PERIOD_LABELS[period]} `, h("b", formatVideoTime(kickoffs[period]))]
        : `Mark ${PERIOD_LABELS[period].toLowerCase()}`,
    );
  const canPlay = phase && phase.period in kickoffs;
  const tools = h(
    "button",
    { onclick: () => playPhase(summary, phase), disabled: !canPlay },
    "Play phase",
  );
  const offsets = Object.entries(kickoffs).map(([period, seconds]) => [
    " ",
    h("code", `--offset ${period}=${formatVideoTime(seconds)}`),
  ]);
  const description = [
    "Pause at each kick-off and mark it; then click a phase, a shot or a scorer. The file stays in this browser.",
    offsets.length > 0 && [" For ", h("code", "pitchwire clips"), ":", offsets],
  ];
  return renderCard(
    { title: "Video", description, data: kickoffs, tools, width: 5, kind: "video-card" },
    () => [
      h("video", {
        key: url,
        src: url,
        controls: true,
        playsinline: "",
        ontimeupdate: stopAfterPhase,
        onerror: handlePlaybackError,
      }),
      h(".kickoffs", Object.keys(summary.periods).map(renderKickoffButton)),
    ],
  );
}
