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
    "words" TEXT NOT NULL DEFAULT '',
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
CREATE TABLE "Notification" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "channel" TEXT NOT NULL,
    "threadId" TEXT NOT NULL,
    "createdAtMs" REAL NOT NULL,
    "deliveryId" TEXT,
    "body" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "Delivery" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "channel" TEXT NOT NULL,
    "sort" TEXT NOT NULL,
    "state" TEXT NOT NULL,
    "summary" TEXT NOT NULL,
    "count" INTEGER NOT NULL,
    "attempts" INTEGER NOT NULL,
    "createdAtMs" REAL NOT NULL,
    "lastAttemptAtMs" REAL,
    "nextAttemptAtMs" REAL,
    "detail" TEXT,
    "receiver" BLOB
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
CREATE TABLE "User" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "name" TEXT NOT NULL,
    "email" TEXT NOT NULL,
    "emailVerified" BOOLEAN NOT NULL,
    "image" TEXT,
    "grants" TEXT,
    "groups" TEXT,
    "createdAt" DATETIME NOT NULL,
    "updatedAt" DATETIME NOT NULL
);

-- CreateTable
CREATE TABLE "Session" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "token" TEXT NOT NULL,
    "expiresAt" DATETIME NOT NULL,
    "ipAddress" TEXT,
    "userAgent" TEXT,
    "createdAt" DATETIME NOT NULL,
    "updatedAt" DATETIME NOT NULL,
    "userId" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "Account" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "accountId" TEXT NOT NULL,
    "providerId" TEXT NOT NULL,
    "accessToken" TEXT,
    "refreshToken" TEXT,
    "idToken" TEXT,
    "accessTokenExpiresAt" DATETIME,
    "refreshTokenExpiresAt" DATETIME,
    "scope" TEXT,
    "password" TEXT,
    "createdAt" DATETIME NOT NULL,
    "updatedAt" DATETIME NOT NULL,
    "userId" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "Verification" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "identifier" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "expiresAt" DATETIME NOT NULL,
    "createdAt" DATETIME NOT NULL,
    "updatedAt" DATETIME NOT NULL
);

-- CreateTable
CREATE TABLE "ApiToken" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "name" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "grants" TEXT NOT NULL,
    "createdBy" TEXT NOT NULL,
    "createdAtMs" REAL NOT NULL,
    "expiresAtMs" REAL NOT NULL,
    "lastUsedAtMs" REAL,
    "userId" TEXT
);

-- CreateTable
CREATE TABLE "DlqCopy" (
    "dlqId" TEXT NOT NULL PRIMARY KEY,
    "source" TEXT NOT NULL,
    "logId" TEXT,
    "fingerprint" TEXT NOT NULL,
    "cursor" TEXT,
    "readTo" TEXT NOT NULL,
    "trimmedTo" TEXT NOT NULL,
    "open" INTEGER NOT NULL,
    "bytes" REAL NOT NULL,
    "partial" TEXT NOT NULL,
    "askedAtMs" REAL,
    "scannedAtMs" REAL,
    "depth" INTEGER,
    "depthAtMs" REAL
);

-- CreateTable
CREATE TABLE "LetterChunk" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "dlqId" TEXT NOT NULL,
    "partition" INTEGER NOT NULL,
    "firstOffset" BIGINT NOT NULL,
    "lastOffset" BIGINT NOT NULL,
    "bytes" INTEGER NOT NULL,
    "states" TEXT NOT NULL,
    "open" INTEGER NOT NULL,
    "causeIds" TEXT NOT NULL,
    "oldestOpenMs" REAL
);

-- CreateTable
CREATE TABLE "LetterBlock" (
    "chunkId" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "entries" BLOB NOT NULL,
    "payload" BLOB NOT NULL
);

-- CreateTable
CREATE TABLE "SettledRange" (
    "logId" TEXT NOT NULL,
    "dlqId" TEXT NOT NULL,
    "partition" INTEGER NOT NULL,
    "fromOffset" BIGINT NOT NULL,
    "toOffset" BIGINT NOT NULL,

    PRIMARY KEY ("dlqId", "partition", "fromOffset")
);

-- CreateTable
CREATE TABLE "Cause" (
    "dlqId" TEXT NOT NULL,
    "id" TEXT NOT NULL,
    "open" INTEGER NOT NULL,
    "foundAtMs" REAL,
    "detail" TEXT NOT NULL,

    PRIMARY KEY ("dlqId", "id")
);

-- CreateTable
CREATE TABLE "Job" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "dlqId" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "state" TEXT NOT NULL,
    "stopping" TEXT,
    "order" TEXT NOT NULL,
    "preview" TEXT NOT NULL,
    "reason" TEXT NOT NULL,
    "guarantee" TEXT,
    "total" INTEGER NOT NULL,
    "succeeded" INTEGER NOT NULL,
    "failed" INTEGER NOT NULL,
    "skipped" INTEGER NOT NULL,
    "cameBack" INTEGER NOT NULL,
    "attempts" INTEGER NOT NULL,
    "createdBy" TEXT NOT NULL,
    "createdAtMs" REAL NOT NULL,
    "queuedAtMs" REAL,
    "startedAtMs" REAL,
    "finishedAtMs" REAL
);

-- CreateTable
CREATE TABLE "JobPage" (
    "jobId" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "results" TEXT NOT NULL,
    "reasons" TEXT NOT NULL,
    "letters" TEXT NOT NULL,

    PRIMARY KEY ("jobId", "number")
);

-- CreateTable
CREATE TABLE "ArchiveBlock" (
    "jobId" TEXT NOT NULL,
    "first" INTEGER NOT NULL,
    "places" TEXT NOT NULL,
    "payload" BLOB NOT NULL,

    PRIMARY KEY ("jobId", "first")
);

-- CreateTable
CREATE TABLE "LetterSieve" (
    "chunkId" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "bits" BLOB NOT NULL
);

-- CreateTable
CREATE TABLE "DlqMark" (
    "dlqId" TEXT NOT NULL PRIMARY KEY,
    "source" TEXT NOT NULL,
    "address" TEXT NOT NULL,
    "isDlq" BOOLEAN NOT NULL
);

-- CreateTable
CREATE TABLE "Snapshot" (
    "source" TEXT NOT NULL PRIMARY KEY,
    "version" REAL NOT NULL,
    "head" BLOB NOT NULL,
    "body" BLOB NOT NULL
);

-- CreateTable
CREATE TABLE "FinishedPoll" (
    "source" TEXT NOT NULL PRIMARY KEY,
    "atMs" REAL NOT NULL,
    "durationMs" REAL NOT NULL
);

-- CreateTable
CREATE TABLE "Checkpoint" (
    "source" TEXT NOT NULL PRIMARY KEY,
    "memory" BLOB NOT NULL
);

-- CreateTable
CREATE TABLE "HistoryChunk" (
    "flowId" TEXT NOT NULL,
    "fromMs" REAL NOT NULL,
    "toMs" REAL NOT NULL,
    "points" BLOB NOT NULL,
    "samples" BLOB NOT NULL,

    PRIMARY KEY ("flowId", "toMs")
);

-- CreateTable
CREATE TABLE "HistoryDay" (
    "flowId" TEXT NOT NULL,
    "day" INTEGER NOT NULL,
    "buckets" BLOB NOT NULL,

    PRIMARY KEY ("flowId", "day")
);

-- CreateTable
CREATE TABLE "RetiredFlow" (
    "flowId" TEXT NOT NULL PRIMARY KEY,
    "source" TEXT NOT NULL,
    "atMs" REAL NOT NULL,
    "actor" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "Declaration" (
    "kind" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "origin" TEXT NOT NULL,
    "sealed" BLOB NOT NULL,
    "updatedAtMs" REAL NOT NULL,

    PRIMARY KEY ("kind", "name")
);

-- CreateTable
CREATE TABLE "Setting" (
    "key" TEXT NOT NULL PRIMARY KEY,
    "value" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "Lease" (
    "name" TEXT NOT NULL PRIMARY KEY,
    "holder" TEXT NOT NULL,
    "token" INTEGER NOT NULL,
    "expiresAtMs" REAL NOT NULL
);

-- CreateTable
CREATE TABLE "AuditEntry" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "atMs" REAL NOT NULL,
    "actor" TEXT NOT NULL,
    "action" TEXT NOT NULL,
    "subject" TEXT NOT NULL,
    "detail" TEXT NOT NULL
);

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

-- CreateIndex
CREATE UNIQUE INDEX "User_email_key" ON "User"("email");

-- CreateIndex
CREATE UNIQUE INDEX "Session_token_key" ON "Session"("token");

-- CreateIndex
CREATE INDEX "Session_userId_idx" ON "Session"("userId");

-- CreateIndex
CREATE INDEX "Account_userId_idx" ON "Account"("userId");

-- CreateIndex
CREATE INDEX "Verification_identifier_idx" ON "Verification"("identifier");

-- CreateIndex
CREATE UNIQUE INDEX "ApiToken_hash_key" ON "ApiToken"("hash");

-- CreateIndex
CREATE INDEX "ApiToken_userId_idx" ON "ApiToken"("userId");

-- CreateIndex
CREATE INDEX "LetterChunk_dlqId_id_idx" ON "LetterChunk"("dlqId", "id");

-- CreateIndex
CREATE INDEX "LetterChunk_dlqId_partition_id_idx" ON "LetterChunk"("dlqId", "partition", "id");

-- CreateIndex
CREATE INDEX "LetterChunk_dlqId_oldestOpenMs_idx" ON "LetterChunk"("dlqId", "oldestOpenMs");

-- CreateIndex
CREATE INDEX "Cause_foundAtMs_idx" ON "Cause"("foundAtMs");

-- CreateIndex
CREATE INDEX "Job_state_idx" ON "Job"("state");

-- CreateIndex
CREATE INDEX "Job_dlqId_createdAtMs_idx" ON "Job"("dlqId", "createdAtMs");

-- CreateIndex
CREATE INDEX "HistoryChunk_toMs_idx" ON "HistoryChunk"("toMs");

-- CreateIndex
CREATE INDEX "HistoryDay_day_idx" ON "HistoryDay"("day");

-- CreateIndex
CREATE INDEX "AuditEntry_actor_atMs_idx" ON "AuditEntry"("actor", "atMs");

-- CreateIndex
CREATE INDEX "AuditEntry_action_atMs_idx" ON "AuditEntry"("action", "atMs");

-- CreateIndex
CREATE INDEX "AuditEntry_atMs_idx" ON "AuditEntry"("atMs");
