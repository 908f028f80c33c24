// Keeps the page of a compensation current until the run ends.
"use strict";

(async () => {
  const shown = document.getElementById("watched");
  while (shown.hasAttribute("data-under-way")) {
    await new Promise((resume) => setTimeout(resume, 2000));
    const html = await fetch(location.href).then((answer) => answer.text()).catch(() => "");
    const fresh = new DOMParser().parseFromString(html, "text/html").getElementById("watched");
    shown.classList.toggle("thumbs-stale", !fresh); // An outage, or the session has ended.
    if (!fresh) continue;
    if (fresh.innerHTML !== shown.innerHTML) shown.replaceChildren(...fresh.childNodes);
    shown.toggleAttribute("data-under-way", fresh.hasAttribute("data-under-way"));
  }
})();
