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
