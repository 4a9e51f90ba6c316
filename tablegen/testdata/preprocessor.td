/* Comments /* nest */, and directives may be indented. */
include "include/guarded.td"
include "include/guarded.td"
#define LOCAL // a comment may follow
  #ifdef LOCAL
def kept : Guarded;
#ifndef LOCAL
skipped text need not be "valid
#define NEVER
#ifdef LOCAL
#else
def dead;
#endif
#else
def other : Guarded;
#endif
/* c */ #else
def dropped;
#endif
#ifdef NEVER
def never;
#endif
def paste { string s = "a"
  # defined; }
