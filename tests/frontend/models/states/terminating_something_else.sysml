part robot {
    exhibit state arm { entry; then On; state On; accept Stop do terminate robot then On; } // expect: W_UNREAD
    exhibit state base { entry; then On; state On; accept Stop do terminate base then On; }
}
