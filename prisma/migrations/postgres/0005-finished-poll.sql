-- DropTable
DROP TABLE "PollDuration";

-- CreateTable
CREATE TABLE "FinishedPoll" (
    "source" TEXT COLLATE "C" NOT NULL,
    "atMs" DOUBLE PRECISION NOT NULL,
    "durationMs" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "FinishedPoll_pkey" PRIMARY KEY ("source")
);
