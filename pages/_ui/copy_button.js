export default function ({ parentElement, data: [label, text, isMain] }) {
  const button = parentElement.querySelector("button") ?? Object.assign(document.createElement("button"), { type: "button", className: isMain ? "calib-copy" : "calib-copy calib-plain-copy", textContent: label });
  button.setAttribute("aria-live", "polite");
  button.onclick = async () => {
    // Its text is for the page as it was before the last action.
    if (document.documentElement.dataset.calibUnanswered !== "0" || button.closest("[data-stale=true]")) return;
    try {
      await navigator.clipboard.writeText(text ?? location.href);
    } catch {
      // The clipboard interface needs HTTPS or localhost, which a classroom server may lack.
      const box = Object.assign(document.createElement("textarea"), { value: text ?? location.href });
      parentElement.append(box);
      box.select();
      if (!document.execCommand("copy")) return;
      box.remove();
    }
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = label), 1500);
  };
  if (!button.isConnected) parentElement.append(button);
}
