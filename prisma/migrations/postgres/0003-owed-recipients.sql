-- AlterTable
ALTER TABLE "Delivery" ADD COLUMN     "owed" TEXT COLLATE "C";
