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
