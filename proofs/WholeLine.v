(* A family whose convex core is the whole line: the base gives mass exp(−2k) to the point (−1)ᵏ·k. *)
From Coq Require Import Lra Lia.
From Verify Require Import Coin SeriesPrior Families.
Import ListNotations.
Open Scope R_scope.

Definition decay (k : nat) : R := exp (- 2 * INR k).
Definition zigzag_point (k : nat) : R := (- 1) ^ k * INR k.
Definition naturals : space :=
  {| outcome := nat; reference := series_integral (fun k => k) decay (fun _ => exp_nonneg _) |}.
Definition zigzag : family := {|
  sample := naturals;
  dimension := 1;
  statistic := fun k => scalar (zigzag_point k);
  statistic_measurable := fun _ => I;
  log_base := fun x => - 2 * Rabs (x Fin.F1)
|}.

(** The core holds each point of the support, and is convex *)

Lemma partial_of_one_term g k n : (forall t, t <> k -> g t = 0) ->
  partial (fun t => t) decay g n = if (k <? n)%nat then decay k * g k else 0.
Proof.
  intros others. induction n as [|n IH]; [reflexivity|]. unfold partial in *. cbn [below weighted_sum].
  rewrite IH. destruct (Nat.ltb_spec k n), (Nat.ltb_spec k (S n)); try lia.
  - rewrite (others n) by lia. ring.
  - replace n with k by lia. ring.
  - rewrite (others n) by lia. ring.
Qed.

Definition point_mass (k : nat) : measure naturals := fun t => if (t =? k)%nat then / decay k else 0.

Lemma integrates_point_mass k g : integrates (point_mass k) g (g k).
Proof.
  assert (others : forall t, t <> k -> point_mass k t * g t = 0).
  { intros t other%Nat.eqb_neq. unfold point_mass. rewrite other. ring. }
  split.
  - exists (Rabs (decay k * Rabs (point_mass k k * g k))). intros n. rewrite (partial_of_one_term _ k).
    + destruct (k <? n)%nat; auto using Rle_abs, Rabs_pos.
    + intros t ->%others. apply Rabs_R0.
  - apply series_is. intros epsilon positive. exists (S k). intros n late%Nat.ltb_lt.
    rewrite (partial_of_one_term _ k), late by assumption. unfold point_mass.
    now rewrite Nat.eqb_refl, <- Rmult_assoc, Rinv_r, Rmult_1_l, R_dist_eq by apply exp_nonzero.
Qed.

Lemma zigzag_point_in_core k : core zigzag (scalar (zigzag_point k)).
Proof.
  exists (point_mass k). split; [split; [split|] | split; [|split]].
  - exact I.
  - intros t. unfold point_mass. destruct (t =? k)%nat; [left; apply Rinv_0_lt_compat, exp_pos | lra].
  - apply (integrates_point_mass k (fun _ => 1)).
  - apply has_finite_KL_base, integrates_point_mass.
  - intros axis. apply integrates_point_mass.
  - apply vector_ext. intros axis. apply (integrates_point_mass k zigzag_point).
Qed.

Theorem zigzag_core x : core zigzag x.
Proof.
  destruct (vector_is_scalar x) as [v ->]. destruct (multiple_exceeds 1 (Rabs v) Rlt_0_1) as [n beyond].
  set (low := zigzag_point (S (2 * n))). set (high := zigzag_point (2 * n)).
  assert (low < v < high).
  { unfold low, high, zigzag_point. rewrite pow_1_odd, pow_1_even, S_INR, mult_INR. simpl. split_Rabs; lra. }
  set (s := (v - low) / (high - low)). assert (s * (high - low) = v - low) by (unfold s; field; lra).
  rewrite (vector_ext (scalar v) (add (scale (1 - s) (scalar low)) (scale s (scalar high)))).
  - apply (core_convex zigzag); try apply zigzag_point_in_core. nra.
  - intros axis. unfold add, scale, scalar. lra.
Qed.

(** The parameter 0 has a mean, which carries a prior *)

Lemma exp_is_integrable : integrable (reference naturals) (fun k => exp (INR k)).
Proof.
  apply (geometric_bounded_iff _ 0 (- 1)); [reflexivity | | lra].
  intros k. unfold partial, decay. simpl. rewrite Rabs_pos_eq, <- exp_plus by apply exp_nonneg.
  do 2 f_equal. ring.
Qed.

Lemma linear_is_integrable c g : (forall k, Rabs (g k) <= 1 + INR k) ->
  integrable (reference naturals) (fun k => c * g k).
Proof.
  intros slow. apply integrable_scale.
  refine (integrable_dominated _ _ _ _ _ exp_is_integrable _); [exact I|].
  eauto using Rle_trans, exp_ineq1_le.
Qed.

Lemma zigzag_has_mean : mean_range zigzag (mean_of zigzag (member zigzag (scalar 0))).
Proof.
  assert (flat : forall k, dot (scalar 0) (statistic zigzag k) = 0).
  { intros k. simpl. rewrite dot_scalar. ring. }
  assert (finite : is_integrable (base zigzag) (fun k => exp (dot (scalar 0) (statistic zigzag k)))).
  { apply (linear_is_integrable 1 (fun k => exp (dot (scalar 0) (statistic zigzag k)))).
    intros k. rewrite flat, exp_0, Rabs_R1. pose proof (pos_INR k). lra. }
  exists (scalar 0). repeat split; [exact finite | |].
  - apply integrate_positive; [| | exact finite | intros k _; apply exp_pos].
    + split; [exact I | intros; apply Rle_0_1].
    + intros vanishes. exact (R1_neq_R0 (vanishes O (exp_pos _))).
  - intros axis.
    apply (integrable_ext _ (fun k => exp (0 - log_partition zigzag (scalar 0)) * zigzag_point k)).
    + intros k. now rewrite <- (flat k) at 1.
    + apply linear_is_integrable. intros k. unfold zigzag_point.
      rewrite Rabs_mult, pow_1_abs, Rabs_pos_eq by apply pos_INR. lra.
Qed.

Definition on_zigzag : prior_space := {|
  members := zigzag;
  on_means := counting [Build_mean _ _ zigzag_has_mean];
  divergence_measurable := fun _ _ => I
|}.
Definition unit_prior : prior on_zigzag := fun _ => 1.

Lemma unit_prior_is_prior : is_prior unit_prior.
Proof.
  repeat split; [intros; apply Rle_0_1|]. intros vanishes.
  exact (R1_neq_R0 (vanishes _ (or_introl eq_refl) Rlt_0_1)).
Qed.
