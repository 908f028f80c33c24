// Names for two of Django's controls, which a screen reader could otherwise not tell.
"use strict";

addEventListener("load", () => {
  const search = document.getElementById("searchbar");
  search?.setAttribute("aria-label", search.form.querySelector("[type=submit]").value);
  for (const icon of document.querySelectorAll(".search-label-icon")) icon.setAttribute("role", "img");
});
