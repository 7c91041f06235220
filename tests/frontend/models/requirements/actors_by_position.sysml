// An actor is a parameter, so it redefines the one in its place.
package Actors {
    private import ScalarValues::*;
    part def Operator { attribute level : Integer; }
    part def Door { exhibit state m { entry; then Shut; state Shut; accept Go then Shut; } }
    requirement def Trained {
        subject door : Door;
        actor user : Operator;
        require constraint { user.level > 1 } // expect: violated
    }
    part site {
        part door : Door;
        part novice : Operator { :>> level = 1; }
        requirement trained : Trained { subject d; actor visitor = novice; }
        satisfy trained by door;
    }
}
