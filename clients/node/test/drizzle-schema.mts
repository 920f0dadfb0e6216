import { relations } from "drizzle-orm";
import { integer, pgTable } from "drizzle-orm/pg-core";
import { createdAt, ulid, ulidKey } from "ksid/drizzle";

export { ksidMark } from "ksid/drizzle";

export const posts = pgTable("posts", {
  id: ulidKey(),
  createdAt: createdAt(),
  n: integer(),
  links: ulid().array(),
});

export const comments = pgTable("comments", {
  id: ulidKey(),
  postId: ulid("post_id").references(() => posts.id),
});

export const ofPosts = relations(posts, ({ many }) => ({ comments: many(comments) }));
export const ofComments = relations(comments, ({ one }) => ({
  post: one(posts, { fields: [comments.postId], references: [posts.id] }),
}));
