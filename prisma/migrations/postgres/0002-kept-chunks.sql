-- AlterTable
ALTER TABLE "Notification" ADD COLUMN     "expiresAtMs" DOUBLE PRECISION;

-- CreateTable
CREATE TABLE "KeptChunk" (
    "flowId" TEXT COLLATE "C" NOT NULL,
    "fromMs" DOUBLE PRECISION NOT NULL,
    "toMs" DOUBLE PRECISION NOT NULL,
    "worth" INTEGER NOT NULL,
    "bytes" INTEGER NOT NULL,
    "points" BYTEA NOT NULL,
    "samples" BYTEA NOT NULL,

    CONSTRAINT "KeptChunk_pkey" PRIMARY KEY ("flowId","toMs")
);

-- CreateIndex
CREATE INDEX "KeptChunk_worth_toMs_bytes_idx" ON "KeptChunk"("worth", "toMs", "bytes");

-- CreateIndex
CREATE INDEX "Notification_expiresAtMs_idx" ON "Notification"("expiresAtMs");
