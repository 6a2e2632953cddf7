"use strict";

const REFRESH_MS = 5000;
const PATIENCE_MS = 8000;
const PATIENCE_WHEN_OLD_MS = 1000;
const page = document.getElementById("page");
const lost = document.getElementById("lost");
const dates = new Intl.DateTimeFormat([], { dateStyle: "medium", timeStyle: "medium" });
let updated = Date.now();
let refreshing = false;

function showLocalTimes(root) {
  for (const time of root.querySelectorAll("time")) {
    time.textContent = dates.format(new Date(time.dateTime));
  }
}

// Changes only what differs, so that focus, selected text and a half-typed search survive.
function patch(old, fresh) {
  if (old.nodeName !== fresh.nodeName) return old.replaceWith(fresh);
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType === Node.TEXT_NODE) return old.replaceData(0, old.length, fresh.data);
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  const olds = [...old.childNodes];
  const news = [...fresh.childNodes];
  news.forEach((child, index) => (olds[index] ? patch(olds[index], child) : old.append(child)));
  olds.slice(news.length).forEach((child) => child.remove());
}

function showLost(isLost) {
  lost.hidden = !isLost;
  lost.querySelector("span").textContent = dates.format(updated);
  if (isLost) document.title = "No answer · Brinell";
}

function runOf(root) {
  return root.querySelector("meta[name=run]").content;
}

async function refresh() {
  if (document.hidden || refreshing) return;
  // After a sleep or a time in the background, what is on the screen is old.
  const isOld = Date.now() - updated > 2 * REFRESH_MS + PATIENCE_MS;
  const warning = isOld && setTimeout(showLost, PATIENCE_WHEN_OLD_MS, true);
  refreshing = true;
  try {
    const answer = await fetch(location.href, { signal: AbortSignal.timeout(PATIENCE_MS) });
    const fresh = new DOMParser().parseFromString(await answer.text(), "text/html");
    // A restarted agent may be another version. A proxy's error page has no run, and throws.
    if (runOf(fresh) !== runOf(document)) return location.reload();
    showLocalTimes(fresh);
    patch(page, fresh.getElementById("page"));
    document.title = fresh.title;
    updated = Date.now();
    showLost(false);
  } catch {
    showLost(true);
  } finally {
    clearTimeout(warning);
    refreshing = false;
  }
}

showLocalTimes(document);
setInterval(refresh, REFRESH_MS);
document.addEventListener("visibilitychange", refresh);
