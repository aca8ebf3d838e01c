export default {
  render({ model, el }) {
    el.classList.add("bs-composer");
    el.dataset.lmSuppressShortcuts = "true"; // or Shift+Enter would run the notebook's cell
    const box = document.createElement("textarea");
    Object.assign(box, { rows: model.get("rows"), placeholder: model.get("placeholder"), dir: "auto" });
    box.setAttribute("aria-label", box.placeholder);

    const buttons = model.get("actions").map((action) => {
      const button = document.createElement("button");
      Object.assign(button, { type: "button", className: "jupyter-button", textContent: action });
      button.addEventListener("click", () => model.send({ action, text: box.value }));
      return button;
    });
    el.append(box, ...buttons);

    box.addEventListener("keydown", (event) => {
      // While an input method is composing, Enter picks a character.
      if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
        event.preventDefault();
        buttons[0].click();
      }
    });

    function enable() {
      for (const button of buttons) {
        button.disabled = model.get("disabled").includes(button.textContent);
      }
    }
    model.on("change:disabled", enable);
    model.on("msg:custom", ({ taken }) => {
      if (box.value.startsWith(taken)) box.value = box.value.slice(taken.length);
      // The first turn makes the columns taller, which can push Stop off a laptop's screen.
      if (el.contains(document.activeElement) || el.matches(":hover")) {
        setTimeout(() => el.scrollIntoView({ block: "nearest" }), 400);
      }
    });
    enable();
  },
};
