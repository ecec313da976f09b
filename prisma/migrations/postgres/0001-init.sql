-- CreateTable
CREATE TABLE "Alert" (
    "id" TEXT COLLATE "C" NOT NULL,
    "source" TEXT COLLATE "C" NOT NULL,
    "subjectId" TEXT COLLATE "C" NOT NULL,
    "kind" TEXT COLLATE "C" NOT NULL,
    "severity" TEXT COLLATE "C" NOT NULL,
    "state" TEXT COLLATE "C" NOT NULL,
    "rank" INTEGER NOT NULL,
    "muted" BOOLEAN NOT NULL,
    "sinceMs" DOUBLE PRECISION NOT NULL,
    "resolvedAtMs" DOUBLE PRECISION,
    "words" TEXT COLLATE "C" NOT NULL DEFAULT '',
    "body" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "Alert_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Thread" (
    "id" TEXT COLLATE "C" NOT NULL,
    "source" TEXT COLLATE "C" NOT NULL,
    "closedAtMs" DOUBLE PRECISION,
    "acknowledgedAtMs" DOUBLE PRECISION,
    "acknowledgedBy" TEXT COLLATE "C",
    "body" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "Thread_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Notification" (
    "id" SERIAL NOT NULL,
    "channel" TEXT COLLATE "C" NOT NULL,
    "threadId" TEXT COLLATE "C" NOT NULL,
    "createdAtMs" DOUBLE PRECISION NOT NULL,
    "deliveryId" TEXT COLLATE "C",
    "body" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "Notification_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Delivery" (
    "id" TEXT COLLATE "C" NOT NULL,
    "channel" TEXT COLLATE "C" NOT NULL,
    "sort" TEXT COLLATE "C" NOT NULL,
    "state" TEXT COLLATE "C" NOT NULL,
    "summary" TEXT COLLATE "C" NOT NULL,
    "count" INTEGER NOT NULL,
    "attempts" INTEGER NOT NULL,
    "createdAtMs" DOUBLE PRECISION NOT NULL,
    "lastAttemptAtMs" DOUBLE PRECISION,
    "nextAttemptAtMs" DOUBLE PRECISION,
    "detail" TEXT COLLATE "C",
    "receiver" BYTEA,

    CONSTRAINT "Delivery_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "ChannelHealth" (
    "channel" TEXT COLLATE "C" NOT NULL,
    "lastSentAtMs" DOUBLE PRECISION,
    "failingSinceMs" DOUBLE PRECISION,
    "problem" TEXT COLLATE "C",
    "notBeforeMs" DOUBLE PRECISION,

    CONSTRAINT "ChannelHealth_pkey" PRIMARY KEY ("channel")
);

-- CreateTable
CREATE TABLE "Silence" (
    "id" TEXT COLLATE "C" NOT NULL,
    "startsAtMs" DOUBLE PRECISION NOT NULL,
    "endsAtMs" DOUBLE PRECISION NOT NULL,
    "body" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "Silence_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "User" (
    "id" TEXT COLLATE "C" NOT NULL,
    "name" TEXT COLLATE "C" NOT NULL,
    "email" TEXT COLLATE "C" NOT NULL,
    "emailVerified" BOOLEAN NOT NULL,
    "image" TEXT COLLATE "C",
    "grants" TEXT COLLATE "C",
    "groups" TEXT COLLATE "C",
    "createdAt" TIMESTAMP(3) NOT NULL,
    "updatedAt" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "User_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Session" (
    "id" TEXT COLLATE "C" NOT NULL,
    "token" TEXT COLLATE "C" NOT NULL,
    "expiresAt" TIMESTAMP(3) NOT NULL,
    "ipAddress" TEXT COLLATE "C",
    "userAgent" TEXT COLLATE "C",
    "createdAt" TIMESTAMP(3) NOT NULL,
    "updatedAt" TIMESTAMP(3) NOT NULL,
    "userId" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "Session_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Account" (
    "id" TEXT COLLATE "C" NOT NULL,
    "accountId" TEXT COLLATE "C" NOT NULL,
    "providerId" TEXT COLLATE "C" NOT NULL,
    "accessToken" TEXT COLLATE "C",
    "refreshToken" TEXT COLLATE "C",
    "idToken" TEXT COLLATE "C",
    "accessTokenExpiresAt" TIMESTAMP(3),
    "refreshTokenExpiresAt" TIMESTAMP(3),
    "scope" TEXT COLLATE "C",
    "password" TEXT COLLATE "C",
    "createdAt" TIMESTAMP(3) NOT NULL,
    "updatedAt" TIMESTAMP(3) NOT NULL,
    "userId" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "Account_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Verification" (
    "id" TEXT COLLATE "C" NOT NULL,
    "identifier" TEXT COLLATE "C" NOT NULL,
    "value" TEXT COLLATE "C" NOT NULL,
    "expiresAt" TIMESTAMP(3) NOT NULL,
    "createdAt" TIMESTAMP(3) NOT NULL,
    "updatedAt" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "Verification_pkey" PRIMARY KEY ("id")
);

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

-- CreateTable
CREATE TABLE "DlqCopy" (
    "dlqId" TEXT COLLATE "C" NOT NULL,
    "source" TEXT COLLATE "C" NOT NULL,
    "logId" TEXT COLLATE "C",
    "fingerprint" TEXT COLLATE "C" NOT NULL,
    "cursor" TEXT COLLATE "C",
    "readTo" TEXT COLLATE "C" NOT NULL,
    "trimmedTo" TEXT COLLATE "C" NOT NULL,
    "open" INTEGER NOT NULL,
    "bytes" DOUBLE PRECISION NOT NULL,
    "partial" TEXT COLLATE "C" NOT NULL,
    "askedAtMs" DOUBLE PRECISION,
    "scannedAtMs" DOUBLE PRECISION,
    "depth" INTEGER,
    "depthAtMs" DOUBLE PRECISION,

    CONSTRAINT "DlqCopy_pkey" PRIMARY KEY ("dlqId")
);

-- CreateTable
CREATE TABLE "LetterChunk" (
    "id" SERIAL NOT NULL,
    "dlqId" TEXT COLLATE "C" NOT NULL,
    "partition" INTEGER NOT NULL,
    "firstOffset" BIGINT NOT NULL,
    "lastOffset" BIGINT NOT NULL,
    "bytes" INTEGER NOT NULL,
    "states" TEXT COLLATE "C" NOT NULL,
    "open" INTEGER NOT NULL,
    "causeIds" TEXT COLLATE "C" NOT NULL,
    "oldestOpenMs" DOUBLE PRECISION,

    CONSTRAINT "LetterChunk_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "LetterBlock" (
    "chunkId" INTEGER NOT NULL,
    "entries" BYTEA NOT NULL,
    "payload" BYTEA NOT NULL,

    CONSTRAINT "LetterBlock_pkey" PRIMARY KEY ("chunkId")
);

-- CreateTable
CREATE TABLE "SettledRange" (
    "logId" TEXT COLLATE "C" NOT NULL,
    "dlqId" TEXT COLLATE "C" NOT NULL,
    "partition" INTEGER NOT NULL,
    "fromOffset" BIGINT NOT NULL,
    "toOffset" BIGINT NOT NULL,

    CONSTRAINT "SettledRange_pkey" PRIMARY KEY ("dlqId","partition","fromOffset")
);

-- CreateTable
CREATE TABLE "Cause" (
    "dlqId" TEXT COLLATE "C" NOT NULL,
    "id" TEXT COLLATE "C" NOT NULL,
    "open" INTEGER NOT NULL,
    "foundAtMs" DOUBLE PRECISION,
    "detail" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "Cause_pkey" PRIMARY KEY ("dlqId","id")
);

-- CreateTable
CREATE TABLE "Job" (
    "id" TEXT COLLATE "C" NOT NULL,
    "dlqId" TEXT COLLATE "C" NOT NULL,
    "kind" TEXT COLLATE "C" NOT NULL,
    "state" TEXT COLLATE "C" NOT NULL,
    "stopping" TEXT COLLATE "C",
    "order" TEXT COLLATE "C" NOT NULL,
    "preview" TEXT COLLATE "C" NOT NULL,
    "reason" TEXT COLLATE "C" NOT NULL,
    "guarantee" TEXT COLLATE "C",
    "total" INTEGER NOT NULL,
    "succeeded" INTEGER NOT NULL,
    "failed" INTEGER NOT NULL,
    "skipped" INTEGER NOT NULL,
    "cameBack" INTEGER NOT NULL,
    "attempts" INTEGER NOT NULL,
    "createdBy" TEXT COLLATE "C" NOT NULL,
    "createdAtMs" DOUBLE PRECISION NOT NULL,
    "queuedAtMs" DOUBLE PRECISION,
    "startedAtMs" DOUBLE PRECISION,
    "finishedAtMs" DOUBLE PRECISION,

    CONSTRAINT "Job_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "JobPage" (
    "jobId" TEXT COLLATE "C" NOT NULL,
    "number" INTEGER NOT NULL,
    "results" TEXT COLLATE "C" NOT NULL,
    "reasons" TEXT COLLATE "C" NOT NULL,
    "letters" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "JobPage_pkey" PRIMARY KEY ("jobId","number")
);

-- CreateTable
CREATE TABLE "ArchiveBlock" (
    "jobId" TEXT COLLATE "C" NOT NULL,
    "first" INTEGER NOT NULL,
    "places" TEXT COLLATE "C" NOT NULL,
    "payload" BYTEA NOT NULL,

    CONSTRAINT "ArchiveBlock_pkey" PRIMARY KEY ("jobId","first")
);

-- CreateTable
CREATE TABLE "LetterSieve" (
    "chunkId" INTEGER NOT NULL,
    "bits" BYTEA NOT NULL,

    CONSTRAINT "LetterSieve_pkey" PRIMARY KEY ("chunkId")
);

-- CreateTable
CREATE TABLE "DlqMark" (
    "dlqId" TEXT COLLATE "C" NOT NULL,
    "source" TEXT COLLATE "C" NOT NULL,
    "address" TEXT COLLATE "C" NOT NULL,
    "isDlq" BOOLEAN NOT NULL,

    CONSTRAINT "DlqMark_pkey" PRIMARY KEY ("dlqId")
);

-- CreateTable
CREATE TABLE "Snapshot" (
    "source" TEXT COLLATE "C" NOT NULL,
    "version" DOUBLE PRECISION NOT NULL,
    "head" BYTEA NOT NULL,
    "body" BYTEA NOT NULL,

    CONSTRAINT "Snapshot_pkey" PRIMARY KEY ("source")
);

-- CreateTable
CREATE TABLE "FinishedPoll" (
    "source" TEXT COLLATE "C" NOT NULL,
    "atMs" DOUBLE PRECISION NOT NULL,
    "durationMs" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "FinishedPoll_pkey" PRIMARY KEY ("source")
);

-- CreateTable
CREATE TABLE "Checkpoint" (
    "source" TEXT COLLATE "C" NOT NULL,
    "memory" BYTEA NOT NULL,

    CONSTRAINT "Checkpoint_pkey" PRIMARY KEY ("source")
);

-- CreateTable
CREATE TABLE "HistoryChunk" (
    "flowId" TEXT COLLATE "C" NOT NULL,
    "fromMs" DOUBLE PRECISION NOT NULL,
    "toMs" DOUBLE PRECISION NOT NULL,
    "points" BYTEA NOT NULL,
    "samples" BYTEA NOT NULL,

    CONSTRAINT "HistoryChunk_pkey" PRIMARY KEY ("flowId","toMs")
);

-- CreateTable
CREATE TABLE "HistoryDay" (
    "flowId" TEXT COLLATE "C" NOT NULL,
    "day" INTEGER NOT NULL,
    "buckets" BYTEA NOT NULL,

    CONSTRAINT "HistoryDay_pkey" PRIMARY KEY ("flowId","day")
);

-- CreateTable
CREATE TABLE "RetiredFlow" (
    "flowId" TEXT COLLATE "C" NOT NULL,
    "source" TEXT COLLATE "C" NOT NULL,
    "atMs" DOUBLE PRECISION NOT NULL,
    "actor" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "RetiredFlow_pkey" PRIMARY KEY ("flowId")
);

-- CreateTable
CREATE TABLE "Declaration" (
    "kind" TEXT COLLATE "C" NOT NULL,
    "name" TEXT COLLATE "C" NOT NULL,
    "origin" TEXT COLLATE "C" NOT NULL,
    "sealed" BYTEA NOT NULL,
    "updatedAtMs" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "Declaration_pkey" PRIMARY KEY ("kind","name")
);

-- CreateTable
CREATE TABLE "Setting" (
    "key" TEXT COLLATE "C" NOT NULL,
    "value" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "Setting_pkey" PRIMARY KEY ("key")
);

-- CreateTable
CREATE TABLE "Lease" (
    "name" TEXT COLLATE "C" NOT NULL,
    "holder" TEXT COLLATE "C" NOT NULL,
    "token" INTEGER NOT NULL,
    "expiresAtMs" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "Lease_pkey" PRIMARY KEY ("name")
);

-- CreateTable
CREATE TABLE "AuditEntry" (
    "id" SERIAL NOT NULL,
    "atMs" DOUBLE PRECISION NOT NULL,
    "actor" TEXT COLLATE "C" NOT NULL,
    "action" TEXT COLLATE "C" NOT NULL,
    "subject" TEXT COLLATE "C" NOT NULL,
    "detail" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "AuditEntry_pkey" PRIMARY KEY ("id")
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
