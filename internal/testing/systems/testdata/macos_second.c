_Thread_local int counter = 5;
int shared;
int fill(int n) { return shared = n; }
int replaced(void) { return 2; }
int otherName(void) { return 5; }
