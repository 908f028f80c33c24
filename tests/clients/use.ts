// Use the generated TypeScript types, and print the operations that were called.
import assert from "node:assert/strict";
import createClient from "openapi-fetch";
import type { components, paths, webhooks } from "./generated.js";

const PAGE = "/docs/你好, world?";
const called: string[] = [];

function caller(token?: string) {
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const client = createClient<paths>({ baseUrl: process.env.BASE, headers });
  client.use({ onRequest: ({ request, schemaPath }) => void called.push(`${request.method} ${schemaPath}`) });
  return client;
}

async function ok<Data>(call: Promise<{ data?: Data; error?: unknown }>) {
  const { data, error } = await call;
  assert.equal(error, undefined);
  return data!;
}

async function signedIn(password: string) {
  return caller((await ok(visitor.POST("/api/v1/tokens", { body: { username: "carol", password } }))).token);
}

async function firstEvent(stream: ReadableStream | null) {
  let text = "";
  for await (const chunk of stream!.pipeThrough(new TextDecoderStream()) as unknown as AsyncIterable<string>) {
    const data = /^data: ?(.*)\n/m.exec((text += chunk));
    if (data) return JSON.parse(data[1]);
  }
}

// That a receiver can be typed is checked by the compiler alone.
type Delivery = webhooks["events"]["post"]["requestBody"]["content"]["application/json"];
export const likes = ({ events }: Delivery) => events.filter((event) => event.type === "thumb.liked");

const visitor = caller();
const host = caller(process.env.KEY);
const header = { "Thumbs-User": "u1" };
const video = { type: "video" };
const path = { ...video, id: PAGE };

assert((await ok(host.PUT("/api/v1/thumbs/{type}/{id}", { params: { path, header } }))).changed);
assert((await ok(host.GET("/api/v1/thumbs/{type}/{id}", { params: { path, header } }))).liked);
await ok(host.PUT("/api/v1/thumbs/{type}", { params: { path: video, header }, body: { id: "a", liked: true } }));
const query = { ids: ["a", "b"], id: [PAGE] };
const states = await ok(host.GET("/api/v1/thumbs/{type}", { params: { path: video, header, query } }));
assert.deepEqual(states.results.map((each) => [each.id, each.liked]), [["a", true], ["b", false], [PAGE, true]]);
const likers = await ok(host.GET("/api/v1/thumbs/{type}/{id}/users", { params: { path, query: { among: ["ext:u1", "ext:u9"] } } }));
assert.equal(likers.results[0].user.external_id, "u1");
assert.equal((await ok(host.GET("/api/v1/users/me/thumbs", { params: { header } }))).next, null);
const post = { path: { type: "post", id: "1" }, header };
const loved = await ok(host.PUT("/api/v1/thumbs/{type}/{id}", { params: post, body: { reaction: "love" } }));
assert.equal(loved.counts?.love, 1);
assert.equal((await ok(host.DELETE("/api/v1/thumbs/{type}/{id}", { params: post }))).reaction, null);
const operations = ["video", "x"].map((type) => ({ user: "u2", type, id: "a", liked: true }));
const batch = await ok(host.POST("/api/v1/thumbs", { body: { operations } }));
assert.deepEqual(batch.results.map((each) => "error" in each), [false, true]);
const period: components["schemas"]["RankingPeriod"] = "trending";
assert.deepEqual((await ok(host.GET("/api/v1/rankings/{type}", { params: { path: video, query: { period } } }))).results, []);
assert.equal((await ok(host.POST("/api/v1/views/{type}/{id}", { params: { path }, body: { visitor: "v1" } }))).views, 1);
const guest = (await ok(visitor.POST("/api/v1/guests"))).token;
assert.equal((await ok(caller(guest).PUT("/api/v1/thumbs/{type}/{id}", { params: { path } }))).count, 2);
const one = visitor.GET("/api/v1/streams/{type}", { params: { path: video, query: { id: [PAGE] } }, parseAs: "stream" });
assert.equal((await firstEvent(await ok(one))).count, 2);
const mixed = visitor.GET("/api/v1/streams", { params: { query: { item: ["video:a"] } }, parseAs: "stream" });
assert.equal((await firstEvent(await ok(mixed))).count, 2);
assert.equal((await visitor.GET("/api/v1/thumbs/{type}", { params: { path: video } })).error?.errors?.[0].field, "ids");
await ok(host.POST("/api/v1/external-users/{id}/merge", { params: { path: { id: "u1" } }, body: { from: "u2" } }));
await ok(host.POST("/api/v1/users/me/merge", { params: { header }, body: { guest } }));
assert.equal((await ok(visitor.GET("/api/v1/thumbs/{type}/{id}", { params: { path } }))).count, 1);
await ok(host.PUT("/api/v1/items/{type}/{id}", { params: { path }, body: { owner: "u3", group: null, open: false } }));
assert.equal((await ok(host.GET("/api/v1/items/{type}/{id}", { params: { path } }))).open, false);
await ok(host.DELETE("/api/v1/items/{type}/{id}", { params: { path } }));
await ok(host.DELETE("/api/v1/external-users/{id}", { params: { path: { id: "u1" } } }));

const password = "a long pass phrase";
const me = await ok(visitor.POST("/api/v1/users", { body: { username: "carol", password } }));
const carol = await signedIn(password);
await ok(carol.PATCH("/api/v1/users/me", { body: { first_name: "Carol" } }));
assert.equal((await ok(carol.GET("/api/v1/users/me"))).first_name, "Carol");
assert.deepEqual((await ok(carol.GET("/api/v1/users/{id}/thumbs", { params: { path: me } }))).results, []);
const blog = { params: { path: await ok(carol.POST("/api/v1/blogs", { body: { title: "Title", content: "Text" } })) } };
await ok(carol.PATCH("/api/v1/blogs/{id}", { ...blog, body: { title: "New" } }));
assert.equal((await ok(visitor.GET("/api/v1/blogs/{id}", blog))).title, "New");
assert.equal((await ok(visitor.GET("/api/v1/blogs", { params: { query: { ordering: "most_liked" } } }))).results.length, 1);
const comment = { params: { path: await ok(carol.POST("/api/v1/blogs/{id}/comments", { ...blog, body: { content: "First" } })) } };
await ok(carol.PATCH("/api/v1/comments/{id}", { ...comment, body: { content: "Second" } }));
assert.equal((await ok(visitor.GET("/api/v1/comments/{id}", comment))).content, "Second");
await ok(carol.DELETE("/api/v1/comments/{id}", comment));
assert.deepEqual((await ok(visitor.GET("/api/v1/blogs/{id}/comments", blog))).results, []);
await ok(carol.DELETE("/api/v1/blogs/{id}", blog));
await ok(carol.DELETE("/api/v1/tokens/current"));
const change = { current_password: password, new_password: password + password };
await ok((await signedIn(password)).PUT("/api/v1/users/me/password", { body: change }));
await ok((await signedIn(change.new_password)).DELETE("/api/v1/users/me"));

console.log(JSON.stringify(called));
