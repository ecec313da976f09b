-- CreateTable
CREATE TABLE "Alert" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "source" TEXT NOT NULL,
    "subjectId" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "severity" TEXT NOT NULL,
    "state" TEXT NOT NULL,
    "rank" INTEGER NOT NULL,
    "muted" BOOLEAN NOT NULL,
    "sinceMs" REAL NOT NULL,
    "resolvedAtMs" REAL,
    "body" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "Thread" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "source" TEXT NOT NULL,
    "closedAtMs" REAL,
    "acknowledgedAtMs" REAL,
    "acknowledgedBy" TEXT,
    "body" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "DlqWatch" (
    "source" TEXT NOT NULL PRIMARY KEY,
    "body" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "Notification" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "channel" TEXT NOT NULL,
    "threadId" TEXT NOT NULL,
    "event" TEXT NOT NULL,
    "createdAtMs" REAL NOT NULL,
    "deliveryId" TEXT,
    "body" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "Delivery" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "channel" TEXT NOT NULL,
    "state" TEXT NOT NULL,
    "summary" TEXT NOT NULL,
    "count" INTEGER NOT NULL,
    "attempts" INTEGER NOT NULL,
    "createdAtMs" REAL NOT NULL,
    "lastAttemptAtMs" REAL,
    "nextAttemptAtMs" REAL,
    "detail" TEXT
);

-- CreateTable
CREATE TABLE "ChannelHealth" (
    "channel" TEXT NOT NULL PRIMARY KEY,
    "lastSentAtMs" REAL,
    "failingSinceMs" REAL,
    "problem" TEXT,
    "notBeforeMs" REAL
);

-- CreateTable
CREATE TABLE "Silence" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "startsAtMs" REAL NOT NULL,
    "endsAtMs" REAL NOT NULL,
    "body" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "PollDuration" (
    "source" TEXT NOT NULL PRIMARY KEY,
    "durationMs" REAL NOT NULL
);

-- RedefineTables
PRAGMA defer_foreign_keys=ON;
PRAGMA foreign_keys=OFF;
CREATE TABLE "new_Snapshot" (
    "source" TEXT NOT NULL PRIMARY KEY,
    "version" REAL NOT NULL,
    "head" BLOB NOT NULL,
    "body" BLOB NOT NULL
);
INSERT INTO "new_Snapshot" ("body", "head", "source", "version") SELECT "body", "head", "source", "version" FROM "Snapshot";
DROP TABLE "Snapshot";
ALTER TABLE "new_Snapshot" RENAME TO "Snapshot";
PRAGMA foreign_keys=ON;
PRAGMA defer_foreign_keys=OFF;

-- CreateIndex
CREATE INDEX "Alert_resolvedAtMs_source_idx" ON "Alert"("resolvedAtMs", "source");

-- CreateIndex
CREATE INDEX "Alert_subjectId_idx" ON "Alert"("subjectId");

-- CreateIndex
CREATE INDEX "Alert_rank_sinceMs_idx" ON "Alert"("rank", "sinceMs" DESC);

-- CreateIndex
CREATE INDEX "Thread_closedAtMs_source_idx" ON "Thread"("closedAtMs", "source");

-- CreateIndex
CREATE INDEX "Notification_deliveryId_channel_idx" ON "Notification"("deliveryId", "channel");

-- CreateIndex
CREATE INDEX "Notification_threadId_idx" ON "Notification"("threadId");

-- CreateIndex
CREATE INDEX "Notification_createdAtMs_idx" ON "Notification"("createdAtMs");

-- CreateIndex
CREATE INDEX "Delivery_channel_createdAtMs_idx" ON "Delivery"("channel", "createdAtMs");

-- CreateIndex
CREATE INDEX "Delivery_nextAttemptAtMs_idx" ON "Delivery"("nextAttemptAtMs");

-- CreateIndex
CREATE INDEX "Silence_endsAtMs_idx" ON "Silence"("endsAtMs");
