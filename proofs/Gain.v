(* How a mixture compares with another one, and what it gains on a member that does not fit the data. *)
From Coq Require Import Lra.
From Verify Require Export Evidence.
Import ListNotations.
Open Scope R_scope.

Section Probability.
  Context {M : prior_space} (nu : prior M) (probability : is_probability nu).
  Local Notation f := (members M).

  (* As D is not negative, exp(−n·D) is at most 1. *)
  Lemma probability_is_proper n x : 0 < n -> core f x -> F nu n x.
  Proof.
    intros positive inside. split; trivial. apply is_integrable_dominated with (fun _ => 1).
    - apply probability.
    - apply measurable_exp, measurable_mult; [apply measurable_const | now apply divergence_measurable].
    - apply probability.
    - intros y _. split; [apply exp_nonneg|]. rewrite <- exp_0. apply exp_monotone.
      pose proof (D_nonneg f x y inside (is_mean f y)). nra.
  Qed.

  Lemma probability_integral_positive n x : 0 < n -> core f x -> 0 < prior_integral nu x n.
  Proof.
    intros. apply expectation_positive; [assumption | now apply probability_is_proper |].
    intros y _. apply exp_pos.
  Qed.

  Lemma probability_has_average_evidence n x : 0 < n -> core f x -> has_average_evidence nu x n.
  Proof.
    intros. pose proof probability as (_ & finite & one). unfold has_average_evidence. rewrite one.
    splits; auto using probability_is_proper, probability_integral_positive, Rlt_0_1.
  Qed.

  Lemma average_evidence_of_probability n x : average_evidence nu x n = prior_integral nu x n.
  Proof. destruct probability as (_ & _ & one). unfold average_evidence. rewrite one. field. Qed.

  Lemma Q_by_prior_integral xs :
    each xs (core f) -> Q nu xs [] = best xs * prior_integral nu (average xs) (INR (length xs)).
  Proof.
    intros. rewrite Q_of_probability, prior_integral_by_evidence by auto with evidence.
    field. auto with evidence.
  Qed.

  Lemma integrates_gain n u x : 0 < n -> core f u ->
    integrates nu (fun y => exp (n * (D f u x - D f u y))) (exp (n * D f u x) * prior_integral nu u n).
  Proof.
    intros positive inside. destruct (probability_is_proper n u positive inside) as [_ finite].
    apply integrates_intro, (integrates_scale _ (exp (n * D f u x))) in finite.
    apply (integrates_ext _ _ _ _ _ finite); [|reflexivity]. intros y _. rewrite <- exp_plus. f_equal. ring.
  Qed.

  Lemma gain_by_integral n u x : 0 < n -> core f u ->
    mixture_gain nu x u n = ln (exp (n * D f u x) * prior_integral nu u n) / n.
  Proof.
    intros. unfold mixture_gain.
    rewrite average_evidence_of_probability, ln_mult, ln_exp
      by auto using exp_pos, probability_integral_positive.
    field. lra.
  Qed.
End Probability.

(** A mixture against a member *)

Theorem gain_identity (M : prior_space) (n : nat) (nu : prior M)
    (x : point (members M)) (data : list (point (members M))) :
  let f := members M in
  (1 <= n)%nat -> is_probability nu -> mean_range f x ->
  length data = n -> data <> [] -> each data (core f) ->
  let u := average data in
  let by_member := exp (total (over data (log_likelihood f (canonical f x)))) in
  let gain := ln (Q nu data [] / by_member) / INR n in
  let g (y : mean f) := exp (INR n * (D f u x - D f u y)) in
  has_evidence nu [] /\ has_evidence nu data /\ is_parameter f (canonical f x)
  /\ by_member <> 0 /\ 0 < Q nu data [] / by_member /\ INR n <> 0 /\ core f u
  /\ everywhere nu (mean_range f) /\ is_integrable nu g /\ 0 < integrate nu g
  /\ has_average_evidence nu u (INR n) /\ mean_range f x
  /\ gain = ln (integrate nu g) / INR n /\ gain = mixture_gain nu x u (INR n).
Proof.
  intros f _ probability ? <- some ? u by_member gain g. set (n := INR (length data)) in *.
  pose proof (length_positive data some : 0 < n). assert (core f u) by now apply core_average.
  assert (ratio : Q nu data [] / by_member = exp (n * D f u x) * prior_integral nu u n).
  { unfold by_member, D. rewrite Q_by_prior_integral, log_likelihood_total by assumption.
    rewrite Rmult_minus_distr_l, exp_minus. unfold best, Rdiv, n, u, f. ring. }
  assert (integrates nu g (exp (n * D f u x) * prior_integral nu u n)) as [? ->] by now apply integrates_gain.
  unfold gain. rewrite ratio, gain_by_integral by assumption. unfold by_member.
  splits; auto using probability_has_average_evidence, probability_integral_positive, Rmult_lt_0_compat
    with evidence.
Qed.

(* On W the integrand of the gain is at least exp(n·δ/2). *)
Theorem gain_bound (M : prior_space) (nu : prior M) (x u : point (members M)) (n delta : R) :
  let f := members M in
  let in_W (y : mean f) := when (D f u y < D f u x - delta / 2) 1 0 in
  is_probability nu -> mean_range f x -> core f u -> IZR (Int_part n) = n /\ 1 <= n -> 0 < delta <= D f u x ->
  (everywhere nu (mean_range f) -> is_integrable nu in_W -> integrate nu in_W > 0) ->
  has_average_evidence nu u n /\ mean_range f x /\ everywhere nu (mean_range f)
  /\ is_integrable nu in_W /\ 0 < integrate nu in_W /\ n <> 0
  /\ mixture_gain nu x u n >= delta / 2 + ln (integrate nu in_W) / n.
Proof.
  intros f in_W probability ? inside [_ ?] _ heavy. assert (positive : 0 < n) by lra.
  assert (finite : is_integrable nu in_W).
  { apply is_integrable_dominated with (fun _ => 1); try apply probability.
    - apply measurable_when_lt; try apply measurable_const. now apply divergence_measurable.
    - intros y _. unfold in_W. when_cases; lra. }
  specialize (heavy (everywhere_mean nu) finite).
  splits; auto using probability_has_average_evidence with evidence.
  assert (bound : exp (n * (delta / 2)) * integrate nu in_W <= exp (n * D f u x) * prior_integral nu u n).
  { destruct (integrates_gain nu probability n u x positive inside) as [? value]. unfold f. rewrite <- value.
    rewrite <- integrate_scale by assumption.
    apply integrate_monotone; [apply probability | now apply is_integrable_scale | assumption |].
    intros y _. unfold in_W, f. when_cases.
    - rewrite Rmult_1_r. apply exp_monotone. nra.
    - rewrite Rmult_0_r. apply exp_nonneg. }
  apply ln_monotone in bound; [|auto using Rmult_lt_0_compat, exp_pos].
  rewrite ln_mult, ln_exp in bound by auto using exp_pos. rewrite gain_by_integral by assumption.
  apply Rle_ge, (Rmult_le_reg_r n); trivial. field_simplify; unfold f in bound; lra.
Qed.

(* D(u‖x) − D(u‖y) is affine in u, and at u = x it is not positive. *)
Theorem gain_set_nested (f : family) (x v y : point f) (s delta : R) :
  let u := add (scale (1 - s) x) (scale s v) in
  mean_range f x -> core f v -> mean_range f y -> 0 <= s <= 1 -> 0 < delta ->
  (core f u -> D f u y < D f u x - delta / 2) -> D f v y < D f v x - delta / 2.
Proof.
  intros u member ? ? ? ? in_W. pose proof (mean_range_core f x member).
  lapply in_W; [clear in_W | now apply core_convex].
  assert (at_x : D f x x <= D f x y) by (rewrite D_self by assumption; now apply D_nonneg).
  unfold D, u in *. rewrite !log_likelihood_between. intros in_W.
  set (advantage t := log_likelihood f (canonical f y) t - log_likelihood f (canonical f x) t).
  assert (delta / 2 < s * advantage v) by (unfold advantage; nra).
  assert (delta / 2 < advantage v) by (destruct (Rle_lt_dec (advantage v) 0); nra).
  unfold advantage in *. lra.
Qed.

Theorem gain_set_on_sphere (f : family) (x u y : point f) :
  mean_range f x -> mean_range f u -> mean_range f y -> u <> x ->
  let delta := KL (P f u) (P f x) in
  let in_W := D f u y < D f u x - delta / 2 in
  let in_ball := KL (P f u) (P f y) < delta / 2 in
  core f u /\ has_finite_KL (P f u) (P f x) /\ has_finite_KL (P f u) (P f y) /\ (in_W <-> in_ball).
Proof.
  intros _ member _ _. cbv zeta. pose proof (mean_range_core f u member).
  destruct (KL_is_D f u x member) as [? ->], (KL_is_D f u y member) as [? ->]. splits; auto. lra.
Qed.

(** Two mixtures *)

Theorem regret_direction (M : prior_space) (n : nat) (mu nu : prior M) (xs : list (point (members M))) :
  (1 <= n)%nat -> is_probability mu -> is_probability nu ->
  length xs = n -> xs <> [] -> each xs (core (members M)) ->
  let I (pi : prior M) := prior_integral pi (average xs) (INR n) in
  let proper (pi : prior M) := F pi (INR n) (average xs) in
  let less_likely := Q mu xs [] < Q nu xs [] in
  let more_regret := - ln (I mu) > - ln (I nu) in
  has_evidence mu [] /\ has_evidence mu xs /\ has_evidence nu [] /\ has_evidence nu xs
  /\ proper mu /\ 0 < I mu /\ proper nu /\ 0 < I nu
  /\ (less_likely <-> more_regret).
Proof.
  intros _ ? ? <- some inside I. cbv zeta.
  pose proof (length_positive xs some). pose proof (core_average _ xs some inside).
  assert (0 < I mu /\ 0 < I nu) as [] by (split; now apply probability_integral_positive).
  splits; auto using probability_is_proper with evidence.
  rewrite !Q_by_prior_integral by assumption. fold (I mu) (I nu). pose proof (best_positive xs). split.
  - intros less. apply Ropp_lt_gt_contravar, ln_increasing; nra.
  - intros more%Ropp_lt_cancel%ln_lt_inv; nra.
Qed.

Theorem mixture_ratio (M : prior_space) (n : nat) (mu nu : prior M) (xs : list (point (members M))) :
  (1 <= n)%nat -> is_probability mu -> is_probability nu ->
  length xs = n -> xs <> [] -> each xs (core (members M)) ->
  has_evidence mu [] /\ has_evidence mu xs /\ has_evidence nu [] /\ has_evidence nu xs /\ Q nu xs [] <> 0
  /\ has_average_evidence mu (average xs) (INR n) /\ has_average_evidence nu (average xs) (INR n)
  /\ Q mu xs [] / Q nu xs [] = Definitions.mixture_ratio mu nu (average xs) (INR n).
Proof.
  intros _ ? ? <- some inside.
  pose proof (length_positive xs some). pose proof (core_average _ xs some inside).
  splits; auto 6 using probability_has_average_evidence with evidence.
  unfold Definitions.mixture_ratio.
  rewrite !average_evidence_of_probability, !Q_by_prior_integral by assumption.
  field. auto using probability_integral_positive with evidence.
Qed.
