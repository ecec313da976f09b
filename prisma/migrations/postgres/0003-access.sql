-- AlterTable
ALTER TABLE "User" DROP COLUMN "role",
ADD COLUMN     "grants" TEXT COLLATE "C",
ADD COLUMN     "groups" TEXT COLLATE "C";

-- CreateTable
CREATE TABLE "ApiToken" (
    "id" TEXT COLLATE "C" NOT NULL,
    "name" TEXT COLLATE "C" NOT NULL,
    "hash" TEXT COLLATE "C" NOT NULL,
    "grants" TEXT COLLATE "C" NOT NULL,
    "createdBy" TEXT COLLATE "C" NOT NULL,
    "createdAtMs" DOUBLE PRECISION NOT NULL,
    "expiresAtMs" DOUBLE PRECISION NOT NULL,
    "lastUsedAtMs" DOUBLE PRECISION,
    "userId" TEXT COLLATE "C",

    CONSTRAINT "ApiToken_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE UNIQUE INDEX "ApiToken_hash_key" ON "ApiToken"("hash");

-- CreateIndex
CREATE INDEX "ApiToken_userId_idx" ON "ApiToken"("userId");

-- CreateIndex
CREATE INDEX "AuditEntry_actor_atMs_idx" ON "AuditEntry"("actor", "atMs");

-- CreateIndex
CREATE INDEX "AuditEntry_action_atMs_idx" ON "AuditEntry"("action", "atMs");

-- CreateIndex
CREATE INDEX "AuditEntry_atMs_idx" ON "AuditEntry"("atMs");
