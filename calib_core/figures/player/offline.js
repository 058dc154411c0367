// Starts the player in a file that has no server behind it.
function decoded(id) {
  return Uint8Array.from(atob(document.getElementById(id).textContent), (letter) => letter.charCodeAt(0));
}

async function startOffline() {
  document.head.append(element("script", {}, new TextDecoder().decode(await gunzip(decoded("plotly")))));
  const variants = JSON.parse(document.getElementById("variants").textContent);
  const player = new Player(document.getElementById("panel"), new Map(), () => 0);
  const choices = document.getElementById("choices");
  const choose = async (index) => {
    const picture = JSON.parse(variants[index].picture);
    player.frames.set("chosen", await Frames.read(decoded(`frames-${index}`)));
    // Nothing confirms a report here, so the sliders stay where the reader left them.
    player.next = picture;
    player.schedule();
    setText(document.getElementById("about"), variants[index].about);
  };
  variants.forEach(({ name }, index) => {
    const radio = Object.assign(element("input", { type: "radio", name: "loss" }), { checked: index === 0, onchange: () => choose(index) });
    choices.append(element("label", {}, radio, name));
  });
  choices.hidden = variants.length < 2;
  await choose(0);
}

startOffline();
