-- RedefineTables
PRAGMA defer_foreign_keys=ON;
PRAGMA foreign_keys=OFF;
CREATE TABLE "new_Alert" (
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
INSERT INTO "new_Alert" ("body", "id", "kind", "muted", "rank", "resolvedAtMs", "severity", "sinceMs", "source", "state", "subjectId") SELECT "body", "id", "kind", "muted", "rank", "resolvedAtMs", "severity", "sinceMs", "source", "state", "subjectId" FROM "Alert";
DROP TABLE "Alert";
ALTER TABLE "new_Alert" RENAME TO "Alert";
CREATE INDEX "Alert_resolvedAtMs_source_idx" ON "Alert"("resolvedAtMs", "source");
CREATE INDEX "Alert_subjectId_idx" ON "Alert"("subjectId");
CREATE INDEX "Alert_rank_sinceMs_idx" ON "Alert"("rank", "sinceMs" DESC);
CREATE TABLE "new_JobPage" (
    "jobId" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "results" TEXT NOT NULL,
    "reasons" TEXT NOT NULL,
    "letters" TEXT NOT NULL,

    PRIMARY KEY ("jobId", "number")
);
INSERT INTO "new_JobPage" ("jobId", "letters", "number", "reasons", "results") SELECT "jobId", "letters", "number", "reasons", "results" FROM "JobPage";
DROP TABLE "JobPage";
ALTER TABLE "new_JobPage" RENAME TO "JobPage";
PRAGMA foreign_keys=ON;
PRAGMA defer_foreign_keys=OFF;
