(* Regret-2: the member of the average is the best rival, and densities may be taken against any member. *)
From Coq Require Import Lra.
From Verify Require Export Families.
Import ListNotations.
Open Scope R_scope.

Section Lemmas.
  Variable f : family.
  Implicit Types (xs ys : list (point f)) (y : point f).

  Lemma sequence_log_likelihood_app xs ys y :
    sequence_log_likelihood f (xs ++ ys) y = sequence_log_likelihood f xs y + sequence_log_likelihood f ys y.
  Proof. apply total_app. Qed.

  (* Against Pʸ the regret falls short by n·D(x̄‖y). *)
  Lemma regret_against xs y q :
    regret f xs q = sequence_log_likelihood f xs y - ln q + INR (length xs) * D f (average xs) y.
  Proof. unfold regret, sequence_log_likelihood, D. rewrite total_plus, log_likelihood_total. ring. Qed.

  Lemma regret_attained xs q :
    mean_range f (average xs) -> regret f xs q = sequence_log_likelihood f xs (average xs) - ln q.
  Proof. intros. rewrite (regret_against xs (average xs)), D_self by assumption. ring. Qed.

  Lemma log_ratio_by_divergences xs y z :
    total (over xs (fun x => D f x y - D f x z))
    = sequence_log_likelihood f xs z - sequence_log_likelihood f xs y.
  Proof. unfold sequence_log_likelihood, D. rewrite <- total_minus. apply total_ext. intros. ring. Qed.
End Lemmas.

Theorem regret_ratio (f : family) (xs : list (point f)) (t : point f) (q : R) :
  xs <> [] /\ each xs (core f) -> mean_range f t -> 0 < q ->
  let interior := mean_range f (average xs) in
  0 < q /\ has_conjugate f (average xs)
  /\ - ln q + sequence_log_likelihood f xs t <= regret f xs q
  /\ (interior -> regret f xs q = sequence_log_likelihood f xs (average xs) - ln q).
Proof.
  intros [some inside] member ? interior. apply core_average in inside; trivial.
  pose proof (core_has_conjugate f _ _ (canonical_is_parameter f t member) inside).
  repeat split; auto using regret_attained. rewrite (regret_against f xs t).
  pose proof (D_nonneg f _ t inside member). pose proof (length_positive xs some). nra.
Qed.

Theorem regret_density_form (f : family) (start rest : list (point f)) (y0 : point f) (q : R) :
  let xs := start ++ rest in
  start <> [] /\ each start (core f) -> rest <> [] /\ each rest (core f) -> mean_range f y0 -> 0 < q ->
  (xs <> [] -> mean_range f (average xs)) ->
  let best_against_p0 x := D f x y0 - D f x (average xs) in
  xs <> [] /\ mean_range f (average xs) /\ 0 < q /\ each xs (core f) /\ has_conjugate f (average xs)
  /\ total (over start best_against_p0 ++ over rest best_against_p0)
     - (ln q - sequence_log_likelihood f rest y0)
     = regret f xs q - sequence_log_likelihood f start y0.
Proof.
  intros xs [] [] _ ? interior. assert (some : xs <> []) by now intros [? _]%app_eq_nil.
  specialize (interior some). repeat split; auto using mean_has_conjugate; [now apply each_app|].
  rewrite <- over_app, log_ratio_by_divergences, regret_attained by assumption.
  unfold xs. rewrite (sequence_log_likelihood_app f start rest y0). ring.
Qed.
