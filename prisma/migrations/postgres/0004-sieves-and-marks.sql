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
