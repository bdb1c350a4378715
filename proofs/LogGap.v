(* The derivative of ln t − 1 + 1/t. *)
From Coq Require Import Reals Lra.
Open Scope R_scope.

(* The claim applies the rules of differentiation before Coq sees it, so this is only their simplification.
   The factor (0·f)⁰ is 1, and is there to have a value just where f has one. *)
Theorem log_gap_derivative t : 0 < t ->
  0 < t /\ t <> 0 /\ t ^ 2 <> 0 /\ (0 * (ln t - 1 + 1 / t)) ^ 0 * (1 / t + - (1 / t) / t) = (t - 1) / t ^ 2.
Proof. intros positive. repeat split; [lra | lra | nra | simpl; field; lra]. Qed.

Theorem log_gap_is_derivable t : 0 < t -> derivable_pt_lim (fun s => ln s - 1 + 1 / s) t ((t - 1) / t ^ 2).
Proof.
  intros positive.
  replace ((t - 1) / t ^ 2) with (/ t - 0 + (0 * t - 1 * 1) / t²) by (unfold Rsqr; field; lra).
  apply (derivable_pt_lim_plus (fun s => ln s - 1) (fun s => 1 / s)).
  - apply (derivable_pt_lim_minus ln (fun _ => 1));
      [now apply derivable_pt_lim_ln | apply derivable_pt_lim_const].
  - apply (derivable_pt_lim_div (fun _ => 1) (fun s => s));
      [apply derivable_pt_lim_const | apply derivable_pt_lim_id | lra].
Qed.
