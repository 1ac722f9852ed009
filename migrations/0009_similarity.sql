-- The table takes the name that the code and the manual use.
ALTER TABLE likeness RENAME TO similarity;
ALTER INDEX likeness_size RENAME TO similarity_size;
ALTER INDEX likeness_imports RENAME TO similarity_imports;
ALTER INDEX likeness_behaviour RENAME TO similarity_behaviour;
