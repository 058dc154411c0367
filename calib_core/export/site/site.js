// Starts a page that has no server behind it.

// The reader's answer stays out of the address, so that a shared link gives nothing away.
function startQuestion(form, progress) {
  const showOnly = (wanted) => form.querySelectorAll("[data-feedback]").forEach((node) => (node.hidden = node.dataset.feedback !== wanted));
  const keep = (state) => form.elements.choice.value && progress?.keep({ [form.dataset.work]: form.elements.choice.value + state });
  const [picked, revealed] = (progress?.stored?.[form.dataset.work] ?? "").split(" ");
  if (picked) form.elements.choice.value = picked;
  if (revealed) showOnly(picked);
  form.addEventListener("change", () => (showOnly(), keep("")));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    showOnly(form.elements.choice.value);
    keep(" revealed");
    form.querySelector("[data-feedback]:not([hidden])").scrollIntoView({ block: "nearest" });
  });
}

// An exercise's hints, its solution, and the tick that its reader gives it.
function startHelp(helps, progress) {
  const [folds, tick, key] = [[...helps.querySelectorAll("details")], helps.querySelector("input"), helps.dataset.work];
  const query = new URLSearchParams(`${location.search}&${progress?.stored?.[key] ?? ""}`);
  const isHint = (fold) => fold.firstChild.textContent.startsWith("Hint");
  folds.forEach((fold, at) => (fold.open ||= isHint(fold) ? at < Number(query.get("hints")) : query.get("solution") === "1"));
  if (!progress) return;
  for (const fold of folds) {
    fold.addEventListener("toggle", () => {
      const hints = folds.findLastIndex((each) => each.open && isHint(each)) + 1;
      const kept = Object.fromEntries(new URLSearchParams(progress.stored?.[key]));
      progress.keep({ [key]: String(new URLSearchParams({ ...kept, hints, solution: Number(folds.some((each) => each.open && !isHint(each))) })) });
    });
  }
  tick.parentNode.hidden = false;
  tick.checked = progress.stored?.[tick.dataset.work] === "1";
  tick.addEventListener("change", () => progress.keep({ [tick.dataset.work]: tick.checked ? "1" : "" }));
}

// Notes the place, and shows it and the ticks in the contents. A file on its own belongs to no course.
function startProgress() {
  const { course, root } = document.querySelector("header")?.dataset ?? {};
  if (!root) return null;
  const progress = new Progress(new URL(root, location.href).pathname, `site ${course}`);
  const [, kind, name] = location.pathname.match(/\/(lessons|exercises)\/([^/]+)\.html$/) ?? [];
  if (kind && root !== "./") progress.keep({ [`place ${kind}`]: name });
  const work = progress.stored ?? {};
  for (const item of document.querySelectorAll("li[data-work]")) {
    const isPlace = ["lessons", "exercises"].some((each) => item.firstChild.getAttribute("href") === `${each}/${work[`place ${each}`]}.html`);
    if (item.dataset.work && work[item.dataset.work] === item.dataset.solved) item.append(" ✓");
    if (isPlace) item.append(element("b", {}, " ← you left off here"));
  }
  const forget = () => (progress.clear(), location.assign(`${root}index.html`));
  Object.assign(document.getElementById("forget"), { hidden: !Object.keys(work).length, onclick: forget });
  return progress;
}

function startSheet(form) {
  const query = new URLSearchParams(location.search);
  const [boxes, solutions] = [[...form.querySelectorAll("[name=only]")], form.elements.solutions];
  for (const box of boxes) box.checked = !query.has("only") || query.getAll("only").includes(box.value);
  solutions.checked = query.get("solutions") === "1";
  const apply = () => {
    document.querySelectorAll(".problem").forEach((problem, at) => (problem.hidden = !boxes[at].checked));
    document.body.classList.toggle("solved", solutions.checked);
    const only = boxes.every((box) => box.checked) ? [] : boxes.filter((box) => box.checked).map((box) => ["only", box.value]);
    keepInAddress([...only, ...(solutions.checked ? [["solutions", "1"]] : [])]);
  };
  form.addEventListener("change", apply);
  form.elements.print.addEventListener("click", () => window.print());
  apply();
}

// Where the site's app can run, each page leads into it with its own state. An exercise is marked there, so it opens there.
function offerTheApp() {
  const link = document.getElementById("app");
  let hasFailed = false;
  try {
    hasFailed = sessionStorage.getItem("calib-unable");
  } catch {}
  if (!link || hasFailed || !window.WebAssembly || !location.protocol.startsWith("http")) return false;
  const plain = link.href;
  const follow = () => {
    const [url, isSlide] = [new URL(plain), document.body.matches(".deck:not(.listed)")];
    for (const [key, value] of new URLSearchParams(`${isSlide ? "lecture=1&" : ""}${location.search.slice(1)}`)) url.searchParams.set(key, value);
    return (link.href = url);
  };
  link.hidden = false;
  for (const type of ["pointerdown", "focus", "click"]) link.addEventListener(type, follow);
  if (document.body.matches(".exercise")) location.replace(follow());
  return document.body.matches(".exercise");
}

function startPage() {
  startTheme();
  if (offerTheApp()) return;
  const figures = JSON.parse(document.getElementById("figures").textContent);
  const isListed = document.body.matches(".deck") && new URLSearchParams(location.search).get("lecture") === "0";
  document.body.classList.toggle("listed", isListed);
  if (figures.variants.length && !isListed) new PublishedFigure(figures);
  const progress = startProgress();
  document.querySelectorAll(".helps").forEach((helps) => startHelp(helps, progress));
  document.querySelectorAll("form[data-work]").forEach((form) => startQuestion(form, progress));
  document.getElementById("print")?.addEventListener("click", () => window.print());
  document.querySelectorAll("form.selection").forEach(startSheet);
  typeset(document.body);
  // What scrolls sideways must be reachable by keyboard.
  const scrolling = () => [...document.querySelectorAll("div.math, .katex-display, .calib-text-block, table, pre, #formula")].filter((node) => node.scrollWidth > node.clientWidth);
  const reach = () => scrolling().forEach((node) => (node.tabIndex = 0));
  document.fonts.addEventListener("loadingdone", reach);
  reach();
}

startPage();
