-- DropTable
PRAGMA foreign_keys=off;
DROP TABLE "PollDuration";
PRAGMA foreign_keys=on;

-- CreateTable
CREATE TABLE "FinishedPoll" (
    "source" TEXT NOT NULL PRIMARY KEY,
    "atMs" REAL NOT NULL,
    "durationMs" REAL NOT NULL
);
