import { PrismaPg } from "@prisma/adapter-pg";
import { defineConfig } from "prisma/config";

// With an adapter, Prisma uses the WebAssembly engines in its npm packages and downloads none.
export default defineConfig({
  experimental: { adapter: true },
  engine: "js",
  adapter: async () => new PrismaPg({}),
});
