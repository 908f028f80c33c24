// What the pages add to their forms and buttons. Each page works without it.
"use strict";

(() => {
  const { user } = document.currentScript.dataset;
  const PREFIX = "draft ";

  // A draft is a form's unsaved text. It stays in this tab through a sign-in, a change of language,
  // a reload or an error page, until the server says that it is saved or its writer discards it.
  const drafts = {
    key: (path) => `${PREFIX}${user} ${path}`,
    read: (path) => JSON.parse(sessionStorage.getItem(drafts.key(path))),
    write: (path, values) => sessionStorage.setItem(drafts.key(path), JSON.stringify(values)),
    drop: (path) => sessionStorage.removeItem(drafts.key(path)),
    dropAll(spared = () => false) {
      for (const key of Object.keys(sessionStorage)) {
        if (key.startsWith(PREFIX) && !spared(key)) sessionStorage.removeItem(key);
      }
    },
  };

  function keepDraft(form) {
    const path = new URL(form.action).pathname;
    const fields = [...form.querySelectorAll("textarea, [type=text], [type=email], [name=version]")];
    const save = () => drafts.write(path, Object.fromEntries(fields.map((f) => [f.name, f.value])));

    const draft = drafts.read(path);
    if (form.dataset.draft === "sent") {
      save();
    } else if (draft && fields.some((f) => f.type !== "hidden" && f.value !== draft[f.name])) {
      // The version comes back too, so that an old draft cannot silently undo a newer edit.
      for (const field of fields) field.value = draft[field.name] ?? field.value;
      form.querySelector(".restored").hidden = !user;
    }
    form.addEventListener("input", save);
    form.addEventListener("reset", () => {
      drafts.drop(path);
      location.reload();
    });
    form.querySelector("[data-discards]")?.addEventListener("click", () => drafts.drop(path));
  }

  document.querySelector(".story")?.addEventListener("thumb-change", ({ detail }) => {
    const chip = document.getElementById("own-like");
    if (chip && detail.type === "blog") chip.hidden = !detail.liked;
  });

  try {
    if (user) drafts.dropAll((key) => key.startsWith(drafts.key("")));
    for (const notice of document.querySelectorAll("[data-saved]")) drafts.drop(notice.dataset.saved);
    document.querySelectorAll("form[data-draft]").forEach(keepDraft);
    for (const form of document.querySelectorAll("form[data-ends-drafts]")) {
      form.addEventListener("submit", () => drafts.dropAll());
    }
  } catch (error) {
    console.warn("Drafts are not kept, since this browser refuses storage.", error);
  }
})();
