#ifndef GUARDED_TD
#define GUARDED_TD
class Guarded;
def included : Guarded;
#endif
