// Marks one of a row of buttons as chosen, and calls `choose` with the value of any that is pressed.
function makeChoice(group, choose) {
  const buttons = [...group.querySelectorAll("button")];
  const select = (value) => {
    for (const button of buttons) button.setAttribute("aria-pressed", button.value === value);
    choose(value);
  };
  for (const button of buttons) button.addEventListener("click", () => select(button.value));
  return select;
}

makeChoice(document.getElementById("frame-classes"), (value) => {
  for (const each of document.querySelectorAll("#frames [data-for]")) {
    each.hidden = !each.dataset.for.split(" ").includes(value);
  }
})("mean");

const viewer = document.getElementById("viewer");
const [zoom, photograph] = viewer.querySelectorAll("input");
const view = viewer.querySelector(".scroller");
const canvas = view.firstElementChild;
let viewedFrame;

const showPicture = makeChoice(viewer.querySelector("[role=group]"), (place) => {
  const picture = viewedFrame.querySelectorAll("img")[place];
  viewer.querySelector("h3").textContent = picture.alt;
  canvas.replaceChildren(picture.cloneNode());
});

// Applies the sliders. The point at the shares `x` and `y` of the picture comes to the middle.
function adjustView(
  x = (view.scrollLeft + view.clientWidth / 2) / view.scrollWidth,
  y = (view.scrollTop + view.clientHeight / 2) / view.scrollHeight,
) {
  canvas.style.width = `${100 * zoom.value}%`;
  canvas.style.setProperty("--opacity", photograph.parentElement.hidden ? 1 : 1 - photograph.value);
  view.scrollTo(x * view.scrollWidth - view.clientWidth / 2, y * view.scrollHeight - view.clientHeight / 2);
}

function openViewer(frame, place) {
  viewedFrame = frame;
  const background = frame.dataset.photograph;
  const { naturalWidth, naturalHeight } = frame.querySelector("img");
  photograph.parentElement.hidden = !background;
  canvas.style.backgroundImage = background ? `url(${background})` : "none";
  canvas.style.aspectRatio = `${naturalWidth} / ${naturalHeight}`;
  zoom.value = 1;
  showPicture(String(place));
  viewer.showModal();
  adjustView();
}

for (const frame of document.querySelectorAll("#frames article")) {
  for (const [place, button] of frame.querySelectorAll("figure button").entries()) {
    button.addEventListener("click", () => openViewer(frame, place));
  }
}
for (const slider of [zoom, photograph]) slider.addEventListener("input", () => adjustView());

// A click doubles the zoom around that point. At the largest zoom it shows the whole frame again.
canvas.addEventListener("click", (event) => {
  const box = canvas.getBoundingClientRect();
  zoom.value = zoom.value === zoom.max ? 1 : 2 * zoom.value;
  adjustView((event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height);
});
