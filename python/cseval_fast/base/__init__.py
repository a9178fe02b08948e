"""What any program needs: errors, files and archives, safe output, threads and tables."""
