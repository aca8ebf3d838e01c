export default {
  render({ model, el }) {
    let waiting = false;
    model.on("msg:custom", () => (waiting = false));

    function check(event) {
      const button = event.target.closest?.("button:enabled");
      if (!button || !el.closest(".bs-panel")?.contains(button)) return;
      const repeated = event.type === "click" ? event.detail > 1 : event.repeat && event.key === "Enter";
      if (button.matches(".bs-guarded") && (repeated || (waiting && event.type === "click"))) {
        event.preventDefault();
        event.stopPropagation();
      } else if (event.type === "click") {
        waiting = true;
      }
    }
    const listening = new AbortController();
    for (const type of ["click", "keydown"]) {
      document.addEventListener(type, check, { capture: true, signal: listening.signal });
    }
    return () => listening.abort();
  },
};
