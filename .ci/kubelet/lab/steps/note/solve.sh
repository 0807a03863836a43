printf yes >note.txt
