-- AlterTable
ALTER TABLE "Notification" ADD COLUMN "expiresAtMs" REAL;

-- CreateTable
CREATE TABLE "KeptChunk" (
    "flowId" TEXT NOT NULL,
    "fromMs" REAL NOT NULL,
    "toMs" REAL NOT NULL,
    "worth" INTEGER NOT NULL,
    "bytes" INTEGER NOT NULL,
    "points" BLOB NOT NULL,
    "samples" BLOB NOT NULL,

    PRIMARY KEY ("flowId", "toMs")
);

-- CreateIndex
CREATE INDEX "KeptChunk_worth_toMs_bytes_idx" ON "KeptChunk"("worth", "toMs", "bytes");

-- CreateIndex
CREATE INDEX "Notification_expiresAtMs_idx" ON "Notification"("expiresAtMs");
