item def Fault;
item def Fire :> Fault;
part plant {
    part relay { exhibit state r { entry; then A; state A; accept f : Fault do send f to panel then A; } } // expect: W_UNREAD
    part panel { exhibit state p { entry; then Dark; state Dark; accept Fire then Lit; state Lit; } }
}
