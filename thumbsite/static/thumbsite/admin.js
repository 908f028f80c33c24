// Mends those of Django's controls that a screen reader could not name.
"use strict";

addEventListener("load", () => {
  const all = (selector) => document.querySelectorAll(selector);

  for (const search of all("#searchbar")) {
    search.setAttribute("aria-label", search.form.querySelector("[type=submit]").value);
  }
  for (const icon of all(".search-label-icon")) icon.setAttribute("role", "img");
  for (const part of all(".datetime input")) {
    const label = part.closest(".form-row").querySelector("label")?.textContent ?? "";
    part.setAttribute("aria-label", `${label} ${part.previousSibling.textContent.trim()}`);
  }
  for (const header of all(".tabular th:empty")) {
    header.replaceWith(Object.assign(document.createElement("td"), { className: header.className }));
  }
});
