Require Import Reals.
Open Scope R_scope.

Theorem square : forall x, x * x >= 0.
Proof. intros x. apply Rle_ge, Rle_0_sqr. Qed.
