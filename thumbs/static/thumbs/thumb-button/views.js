/*
 * <thumb-views type="blog" item="7">: reports one view once somebody can see the page, and shows
 * the item's number of views.
 */
"use strict";

document.currentScript.provide(({ NOBODY, Retry, warn }) => {
  const WORDS = {
    en: (views) => `${views.toLocaleString()} ${views === 1 ? "view" : "views"}`,
    zh: (views) => `${views.toLocaleString()} 次浏览`,
  };

  const reported = new WeakMap(); // For each Item, the number that its report was answered with.
  const unseen = new Set(); // Elements that wait for the page to be seen.

  function reportSeen() {
    if (document.hidden || document.prerendering) return;
    for (const { source: item } of unseen) if (item && !reported.has(item)) report(item);
    unseen.clear();
  }
  for (const name of ["visibilitychange", "prerenderingchange"]) {
    document.addEventListener(name, reportSeen);
  }

  /** The server counts a viewer once, so a report whose answer was lost can be sent again. */
  function report(item) {
    reported.set(item, undefined);
    const retry = new Retry(async () => {
      try {
        reported.set(item, await send(item));
        for (const element of item.buttons) element.render();
      } catch (failure) {
        warn(`could not report a view of type="${item.type}" item="${item.id}".`, failure.message);
        if (!failure.refused) retry.later(failure.wait);
      }
    });
    retry.action();
  }

  async function send({ client, type, id }) {
    const path = `views/${encodeURIComponent(type)}/${encodeURIComponent(id.toWellFormed())}`;
    const post = async (caller) => (await client.api.call(caller, "POST", path, "views")).views;
    const caller = await client.caller().catch(() => NOBODY);
    // A guest is the same viewer as before the first click.
    if (caller.guest) return post(NOBODY);
    return post(caller).catch((failure) => {
      if (failure.aboutCaller && caller.token) return post(NOBODY);
      throw failure;
    });
  }

  return function showIn(element) {
    const root = element.attachShadow({ mode: "open" });
    return function show() {
      const item = element.source;
      // Views only rise, so of a read and a report the higher is the newer.
      const views = Math.max(item?.known.views ?? -1, reported.get(item) ?? -1);
      root.textContent = views < 0 ? "" : WORDS[element.language](views);
      if (element.hasAttribute("passive")) return;
      unseen.add(element);
      reportSeen();
    };
  };
});
