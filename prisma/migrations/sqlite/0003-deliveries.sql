-- DropTable
PRAGMA foreign_keys=off;
DROP TABLE "DlqWatch";
PRAGMA foreign_keys=on;

-- RedefineTables
PRAGMA defer_foreign_keys=ON;
PRAGMA foreign_keys=OFF;
CREATE TABLE "new_Delivery" (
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
INSERT INTO "new_Delivery" ("attempts", "channel", "count", "createdAtMs", "detail", "id", "lastAttemptAtMs", "nextAttemptAtMs", "state", "summary") SELECT "attempts", "channel", "count", "createdAtMs", "detail", "id", "lastAttemptAtMs", "nextAttemptAtMs", "state", "summary" FROM "Delivery";
DROP TABLE "Delivery";
ALTER TABLE "new_Delivery" RENAME TO "Delivery";
CREATE INDEX "Delivery_channel_createdAtMs_idx" ON "Delivery"("channel", "createdAtMs");
CREATE INDEX "Delivery_nextAttemptAtMs_idx" ON "Delivery"("nextAttemptAtMs");
CREATE TABLE "new_Notification" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "channel" TEXT NOT NULL,
    "threadId" TEXT NOT NULL,
    "createdAtMs" REAL NOT NULL,
    "deliveryId" TEXT,
    "body" TEXT NOT NULL
);
INSERT INTO "new_Notification" ("body", "channel", "createdAtMs", "deliveryId", "id", "threadId") SELECT "body", "channel", "createdAtMs", "deliveryId", "id", "threadId" FROM "Notification";
DROP TABLE "Notification";
ALTER TABLE "new_Notification" RENAME TO "Notification";
CREATE INDEX "Notification_deliveryId_channel_idx" ON "Notification"("deliveryId", "channel");
CREATE INDEX "Notification_threadId_idx" ON "Notification"("threadId");
CREATE INDEX "Notification_createdAtMs_idx" ON "Notification"("createdAtMs");
PRAGMA foreign_keys=ON;
PRAGMA defer_foreign_keys=OFF;
