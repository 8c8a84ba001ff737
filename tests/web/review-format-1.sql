-- A review database as format 1 wrote it. Every release must open it: never edit this file.
PRAGMA application_id = 863134052;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE answers (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        file INTEGER NOT NULL REFERENCES files,
        print_index INTEGER NOT NULL,
        settings TEXT NOT NULL,
        mirrored INTEGER NOT NULL,
        several INTEGER NOT NULL,
        impression INTEGER,
        prediction TEXT NOT NULL,
        UNIQUE (file, settings, print_index)
    );
INSERT INTO "answers" VALUES(356701553926969,1,0,'{"model": "first"}',0,0,NULL,'{"source": null, "index": 0, "person": null, "finger": null, "status": "classified", "label": "arch", "confidence": 0.9, "candidates": [], "probabilities": null, "reason": null, "message": null, "ppi": null, "model": "m@1"}');
CREATE TABLE decisions (
        id INTEGER PRIMARY KEY,
        file INTEGER NOT NULL REFERENCES files,
        print_index INTEGER NOT NULL,
        answer INTEGER NOT NULL REFERENCES answers,
        verdict TEXT NOT NULL,
        made_at TEXT NOT NULL,
        undone_at TEXT
    );
INSERT INTO "decisions" VALUES(1,1,0,356701553926969,'whorl','2027-01-01T07:53:17.263Z',NULL);
CREATE TABLE files (
        id INTEGER PRIMARY KEY,
        origin TEXT NOT NULL,
        path BLOB NOT NULL,
        name TEXT NOT NULL,
        sha256 TEXT NOT NULL,
        stamp TEXT NOT NULL,
        present INTEGER NOT NULL,
        UNIQUE (origin, path, sha256)
    );
INSERT INTO "files" VALUES(1,'folder',X'612E706E67','a.png','a.png','stamp',1);
CREATE INDEX files_by_content ON files (sha256);
CREATE INDEX decisions_by_print ON decisions (file, print_index);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('answers',356701553926969);
COMMIT;
