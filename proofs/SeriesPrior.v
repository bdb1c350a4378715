(* Under a finite sum every posterior is proper. Series give improper priors, and an F_1 with an edge. *)
From Coq Require Import Lra Classical.
From Verify Require Import Coin.

(* The limit of a sequence, or 0 if it has none. Taking it as a supremum needs no axiom of choice. *)
Lemma limit_or_zero (u : nat -> R) : { l : R | forall l', Un_cv u l' -> l = l' }.
Proof.
  set (candidate l := Un_cv u l \/ (l = 0 /\ ~ exists l', Un_cv u l')).
  assert (unique : forall l l', candidate l -> candidate l' -> l = l').
  { intros l l' [|[-> none]] [|[-> none']]; eauto using UL_sequence; exfalso; eauto. }
  assert (some : exists l, candidate l).
  { unfold candidate. destruct (classic (exists l, Un_cv u l)) as [[l ?]|]; eauto. }
  destruct (completeness candidate) as (l & upper & least); [|exact some|].
  - destruct some as [l ?]. exists l. intros l' ?. right. auto.
  - exists l. intros l' converges. assert (candidate l') by now left.
    apply Rle_antisym; [apply least; intros ? ?; right|]; auto.
Qed.

Lemma constant_converges c : Un_cv (fun _ => c) c.
Proof. intros epsilon positive. exists O. intros n _. now rewrite R_dist_eq. Qed.

(** The measure with a weight at each of a sequence of atoms *)

Section Series.
  Context {T : Type} (atom : nat -> T) (weight : T -> R).
  Hypothesis weight_nonneg : forall t, 0 <= weight t.

  Fixpoint below (n : nat) : list T := match n with O => nil | S k => atom k :: below k end.
  Definition partial (f : T -> R) (n : nat) : R := weighted_sum (below n) weight f.
  Definition summable (f : T -> R) : Prop := exists B, forall n, partial (fun t => Rabs (f t)) n <= B.
  Definition series (f : T -> R) : R := proj1_sig (limit_or_zero (partial f)).

  Lemma series_is f l : Un_cv (partial f) l -> series f = l.
  Proof. apply (proj2_sig (limit_or_zero (partial f))). Qed.

  Lemma partial_monotone f g n : (forall t, f t <= g t) -> partial f n <= partial g n.
  Proof. now apply weighted_sum_monotone. Qed.

  Lemma partial_growing f : (forall t, 0 <= f t) -> Un_growing (partial f).
  Proof.
    intros nonneg n. pose proof (Rmult_le_pos _ _ (weight_nonneg (atom n)) (nonneg (atom n))).
    unfold partial; simpl. lra.
  Qed.

  Lemma summable_dominated f g : summable g -> (forall t, Rabs (f t) <= g t) -> summable f.
  Proof.
    intros [B bounded] smaller. exists B. intros n. eapply Rle_trans; [|apply (bounded n)].
    apply partial_monotone. eauto using Rle_trans, Rle_abs.
  Qed.

  Lemma summable_plus f g : summable f -> summable g -> summable (fun t => f t + g t).
  Proof.
    intros [B ?] [C ?]. exists (B + C). intros n.
    eapply Rle_trans; [apply partial_monotone; intros t; apply Rabs_triang|].
    unfold partial in *. rewrite weighted_sum_plus. now apply Rplus_le_compat.
  Qed.

  Lemma summable_scale c f : summable f -> summable (fun t => c * f t).
  Proof.
    intros [B ?]. exists (Rabs c * B). intros n.
    eapply Rle_trans; [apply partial_monotone; intros t; right; apply Rabs_mult|].
    unfold partial in *. rewrite weighted_sum_scale. auto using Rmult_le_compat_l, Rabs_pos.
  Qed.

  Lemma summable_abs f : summable f -> summable (fun t => Rabs (f t)).
  Proof.
    intros [B bounded]. exists B. intros n. eapply Rle_trans; [|apply (bounded n)].
    apply partial_monotone. intros t. right. apply Rabs_Rabsolu.
  Qed.

  Lemma summable_zero : summable (fun _ => 0).
  Proof. exists 0. unfold partial. induction n; simpl; [|rewrite Rabs_R0 at 1]; lra. Qed.

  (* f is the difference of |f| and |f| - f, whose partial sums grow and are bounded. *)
  Lemma series_converges f : summable f -> Un_cv (partial f) (series f).
  Proof.
    intros [B bounded].
    assert (size : forall t, - Rabs (f t) <= f t <= Rabs (f t)) by (intros t; split_Rabs; lra).
    assert (split_up : forall n,
      partial (fun t => Rabs (f t)) n - partial (fun t => Rabs (f t) - f t) n = partial f n).
    { unfold partial. induction n; simpl; lra. }
    destruct (growing_cv (partial (fun t => Rabs (f t)))) as [a to_a].
    { apply partial_growing. intros t. apply Rabs_pos. }
    { exists B. now intros ? [n ->]. }
    destruct (growing_cv (partial (fun t => Rabs (f t) - f t))) as [b to_b].
    { apply partial_growing. intros t. specialize (size t). lra. }
    { exists (2 * B). intros ? [n ->]. apply Rle_trans with (partial (fun t => 2 * Rabs (f t)) n).
      - apply partial_monotone. intros t. specialize (size t). lra.
      - specialize (bounded n). unfold partial in *. rewrite weighted_sum_scale. lra. }
    pose proof (Un_cv_ext _ _ split_up _ (CV_minus _ _ _ _ to_a to_b)) as converges.
    now rewrite (series_is f _ converges).
  Qed.

  Lemma series_zero_iff f : summable f -> (forall t, 0 <= f t) ->
    (series f = 0 <-> forall k, 0 < weight (atom k) -> f (atom k) = 0).
  Proof.
    intros finite nonneg. pose proof (partial_growing f nonneg) as growing. split.
    - intros zero k. apply (weighted_sum_zero_iff (below (S k)) weight weight_nonneg f nonneg); [|now left].
      apply Rle_antisym.
      + rewrite <- zero. apply (growing_ineq _ _ growing (series_converges f finite) (S k)).
      + apply Rge_le, (growing_prop _ (S k) O growing), Nat.le_0_l.
    - intros vanishes. apply series_is, (Un_cv_ext (fun _ => 0)), constant_converges.
      intros n. symmetry. apply weighted_sum_zero_iff; auto.
      induction n; simpl; [tauto|]. intros t [<- | earlier]; auto.
  Qed.

  Definition series_integral : Integral T.
  Proof.
    refine {|
      measurable := fun _ => True;
      integrable := summable;
      integral := series;
      almost_everywhere := fun P => forall k, 0 < weight (atom k) -> P (atom k);
      integrable_zero := summable_zero;
      integrable_plus := summable_plus;
      integrable_scale := summable_scale;
      integrable_abs := summable_abs;
      integrable_dominated := fun f g _ => summable_dominated f g;
      integral_zero_iff := series_zero_iff
    |}; auto.
    - intros f g ? ?. apply series_is, (Un_cv_ext (fun n => partial f n + partial g n)).
      + intros n. symmetry. apply weighted_sum_plus.
      + auto using CV_plus, series_converges.
    - intros c f ?. apply series_is, (Un_cv_ext (fun n => c * partial f n)).
      + intros n. symmetry. apply weighted_sum_scale.
      + apply CV_mult; auto using constant_converges, series_converges.
    - intros f g ? ? ?.
      apply (@Rle_cv_lim (partial f) (partial g)); auto using partial_monotone, series_converges.
  Defined.
End Series.

Lemma multiple_exceeds a B : 0 < a -> exists n, B < INR n * a.
Proof.
  intros positive. exists (Z.abs_nat (up (B / a))). rewrite INR_IZR_INZ, Zabs2Nat.id_abs, abs_IZR.
  destruct (archimed (B / a)) as [above _]. pose proof (Rle_abs (IZR (up (B / a)))).
  assert (B / a * a = B) by (field; lra). nra.
Qed.

(* The sum of exp(c + k·r) over k is finite exactly if r < 0. *)
Lemma geometric_bounded_iff (sum : nat -> R) c r :
  sum O = 0 -> (forall n, sum (S n) = exp (c + INR n * r) + sum n) ->
  (exists B, forall n, sum n <= B) <-> r < 0.
Proof.
  intros start step. split.
  - intros [B bounded]. apply Rnot_le_lt. intros nonneg.
    assert (linear : forall n, INR n * exp c <= sum n).
    { induction n; [simpl; lra|]. rewrite step, S_INR, exp_plus.
      assert (1 <= exp (INR n * r)) by (pose proof (exp_ineq1_le (INR n * r)); pose proof (pos_INR n); nra).
      pose proof (exp_pos c). nra. }
    destruct (multiple_exceeds (exp c) B (exp_pos c)) as [n beyond].
    specialize (linear n). specialize (bounded n). lra.
  - intros negative. assert (ratio : exp r < 1) by (rewrite <- exp_0; now apply exp_increasing).
    assert (geometric : forall n, sum n = (exp c - exp (c + INR n * r)) / (1 - exp r)).
    { induction n as [|n IH].
      - simpl. rewrite start, Rmult_0_l, Rplus_0_r. field. lra.
      - rewrite step, IH, S_INR, Rmult_plus_distr_r, Rmult_1_l, !exp_plus. field. lra. }
    exists (exp c / (1 - exp r)). intros n. rewrite geometric. pose proof (exp_pos (c + INR n * r)).
    apply Rmult_le_compat_r; [left; apply Rinv_0_lt_compat|]; lra.
Qed.

(** Bernoulli means y = 1/(1 + exp k) for k = 0, 1, 2, ..., with the growing weights exp D(1/2‖y) *)

Definition rare_coin (k : nat) : mean bernoulli := bernoulli_mean _ (logistic_range (- INR k)).
Definition rare_coins : prior_space := {|
  members := bernoulli;
  on_means := series_integral rare_coin (fun _ => 1) (fun _ => Rle_0_1);
  divergence_measurable := fun _ _ => I
|}.
Definition steep_prior : prior rare_coins := fun y => exp (D bernoulli (scalar (1 / 2)) y).

Lemma steep_prior_is_prior : is_prior steep_prior.
Proof.
  assert (positive : forall y, 0 < steep_prior y) by (intros; apply exp_pos).
  repeat split; [now left|]. intros vanishes.
  exact (Rgt_not_eq _ _ (positive _) (vanishes O Rlt_0_1)).
Qed.

(* The prior integral is a geometric series with ratio exp(1/2 − x). *)
Lemma steep_integrable_iff x :
  is_integrable steep_prior (fun y => exp (- (1) * D bernoulli (scalar x) y)) <-> 1 / 2 - x < 0.
Proof.
  apply (geometric_bounded_iff _ (conjugate bernoulli (scalar (1 / 2)) - conjugate bernoulli (scalar x)));
    [reflexivity|].
  intros k. unfold partial, steep_prior. simpl. f_equal.
  rewrite Rmult_1_l, <- exp_plus, Rabs_pos_eq by (left; apply exp_pos). f_equal.
  unfold D, log_likelihood. rewrite bernoulli_canonical, logit_logistic by apply logistic_range.
  simpl. rewrite !dot_scalar. ring.
Qed.

Theorem steep_F1_has_an_edge x : F steep_prior 1 (scalar x) <-> 1 / 2 < x <= 1.
Proof. unfold F. simpl. rewrite bernoulli_core_iff, steep_integrable_iff. lra. Qed.

(* D(1/2‖y) is not negative, so a finite mass would put 1/2 in F_1. *)
Theorem steep_prior_is_improper : ~ has_finite_mass steep_prior.
Proof.
  intros finite. apply (Rlt_irrefl 0). replace 0 with (1 / 2 - 1 / 2) at 1 by ring.
  apply steep_integrable_iff. refine (integrable_dominated _ _ _ _ _ finite _); [exact I|]. intros y.
  assert (0 <= D bernoulli (scalar (1 / 2)) y).
  { unfold D. rewrite bernoulli_conjugate by lra. apply Rge_le, Rge_minus, Rle_ge.
    apply bernoulli_likelihood_bound; [lra|]. eexists. auto using bernoulli_parameter. }
  unfold steep_prior. rewrite <- exp_plus, Rabs_pos_eq by (left; apply exp_pos).
  replace (_ + _) with 0 by ring. rewrite exp_0.
  pose proof (exp_ineq1_le (D bernoulli (scalar (1 / 2)) y)). lra.
Qed.
