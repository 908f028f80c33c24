// Carries a form that met an ended session through the sign-in, and fills the admin's form with it.
"use strict";

(() => {
  const key = `unsent ${location.pathname}`;
  const sent = document.getElementById("unsent");
  if (sent) return sessionStorage.setItem(key, sent.textContent);

  const values = JSON.parse(sessionStorage.getItem(key));
  const form = document.querySelector("#content-main form[id$=_form]");
  if (!values || !form) return;
  sessionStorage.removeItem(key);
  for (const field of form.elements) {
    const own = values[field.name];
    if (["checkbox", "radio"].includes(field.type)) {
      field.checked = own?.includes(field.value);
    } else if (field.multiple) {
      for (const option of field.options) option.selected = own?.includes(option.value);
    } else if (own) {
      field.value = own[0]; // The version too, so that an old form cannot undo a newer edit.
    }
  }
  document.getElementById("restored").hidden = false;
})();
