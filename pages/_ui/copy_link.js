// The address bar holds the whole state, so the link is whatever it shows.
export default function ({ parentElement }) {
  if (parentElement.querySelector("button")) return;
  const button = Object.assign(document.createElement("button"), { type: "button", className: "calib-copy", textContent: "Copy link" });
  button.setAttribute("aria-live", "polite");
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(location.href);
    } catch {
      // The clipboard interface needs HTTPS or localhost, which a classroom server may lack.
      const box = Object.assign(document.createElement("input"), { value: location.href });
      parentElement.append(box);
      box.select();
      if (!document.execCommand("copy")) return;
      box.remove();
    }
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy link"), 1500);
  };
  parentElement.append(button);
}
