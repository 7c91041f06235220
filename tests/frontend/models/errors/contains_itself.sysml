part def Box { part inner : Box; exhibit state m { entry; then A; state A; } } // expect: E_LIMIT
state def Loop { entry; then again; state again : Loop; } // expect: E_LIMIT
