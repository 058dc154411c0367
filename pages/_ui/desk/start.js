// Starts the desk, and takes the parts of a page as Streamlit mounts them.
const KINDS = {
  text: TextControl,
  problem: ProblemControl,
  select: SelectControl,
  switch: SwitchControl,
  options: OptionsControl,
  tabs: OptionsControl,
  choice: ChoiceControl,
  button: ButtonControl,
  menu: MenuControl,
  link: LinkControl,
  nav: NavControl,
  list: ListControl,
};

function start() {
  const desk = new Desk();
  new Notices(desk);
  // A control outlives its place on the page, since Streamlit makes that anew whenever something above it appears.
  const controls = new Map();
  desk.listeners.add(() => controls.forEach((control) => control.node.isConnected && control.showProblem()));
  let focused;
  for (const type of ["focusin", "pointerdown"]) window.addEventListener(type, (event) => (focused = event.target), true);
  const mount = ({ data: [data], parentElement }) => {
    if (data.kind === "receipt") return desk.receive(data);
    const key = `${data.page}/${data.key}`;
    if (!controls.has(key)) controls.set(key, new KINDS[data.kind](desk, data));
    const control = controls.get(key);
    if (control.node.parentNode !== parentElement && parentElement.isConnected) {
      parentElement.append(control.node);
      if (control.node.contains(focused) && document.activeElement === document.body) focused.focus({ preventScroll: true });
    }
    return control.load(data);
  };
  const collect = () => (window.calibParts ?? []).splice(0).forEach(mount);
  window.addEventListener("calib-part", collect);
  // Typing in a box that has left the page, with the menu that held it, is not lost.
  window.addEventListener("calib-part-gone", () => setTimeout(() => TypedText.unsent.forEach((box) => box.node.isConnected || box.commit()), 50));
  return { desk, collect };
}

export default function ({ setStateValue }) {
  const { desk, collect } = (window.calibDesk ??= start());
  desk.send = setStateValue;
  collect();
}
