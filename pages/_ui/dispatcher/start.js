// Starts the dispatcher, and takes the parts of a page as Streamlit mounts them.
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
  const dispatcher = new Dispatcher();
  new Notices(dispatcher);
  // A control outlives its place on the page, since Streamlit makes that anew whenever something above it appears.
  const controls = new Map();
  dispatcher.listeners.add(() => controls.forEach((control) => control.node.isConnected && control.showProblem()));
  const focus = new Focus();
  const mount = ({ data: [data], parentElement }) => {
    if (data.kind === "receipt") return dispatcher.receive(data);
    const key = `${data.page}/${data.key}`;
    if (!controls.has(key)) controls.set(key, new KINDS[data.kind](dispatcher, data));
    const control = controls.get(key);
    if (control.node.parentNode !== parentElement && parentElement.isConnected) focus.place(control.node, parentElement);
    return control.load(data);
  };
  const collect = () => (window.calibParts ?? []).splice(0).forEach(mount);
  window.addEventListener("calib-part", collect);
  return { dispatcher, collect };
}

export default function ({ setStateValue }) {
  const { dispatcher, collect } = (window.calibDispatcher ??= start());
  dispatcher.send = setStateValue;
  collect();
}
