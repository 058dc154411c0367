// Each part of a page is a component of its own. This hands it to start.js, whichever of them is loaded first.
export default function (part) {
  (window.calibParts ??= []).push(part);
  window.dispatchEvent(new Event("calib-part"));
}
