(* The step [evident]: the gap between two sides is, as a rational function, a term of evident sign. *)
From Coq Require Import Reals List Bool Lra Psatz Ring_polynom.
From Verify Require Export CertificateTerms.
Import ListNotations.
Open Scope R_scope.

(** The signs that a term may have *)

Record signs := Signs { below_0 : bool; at_0 : bool; above_0 : bool }.
Definition has (s : signs) (x : R) : Prop :=
  below_0 s = true /\ x < 0 \/ at_0 s = true /\ x = 0 \/ above_0 s = true /\ 0 < x.

Definition flipped s := Signs (above_0 s) (at_0 s) (below_0 s).
Definition shared s t := Signs (below_0 s && below_0 t) (at_0 s && at_0 t) (above_0 s && above_0 t).
Definition of_sum s t :=
  Signs (below_0 s || below_0 t) (at_0 s && at_0 t || below_0 s && above_0 t || above_0 s && below_0 t)
        (above_0 s || above_0 t).
Definition of_product s t :=
  Signs (below_0 s && above_0 t || above_0 s && below_0 t) (at_0 s || at_0 t)
        (below_0 s && below_0 t || above_0 s && above_0 t).
Definition of_square s := Signs false (at_0 s) (below_0 s || above_0 s).
Fixpoint of_power s n :=
  match n with O => Signs false false true | S O => s | S (S m) => of_product (of_square s) (of_power s m) end.
Definition of_number n := Signs (n <? 0)%Z (n =? 0)%Z (0 <? n)%Z.
Definition of_gap s :=
  match s with
  | Less => Signs false false true | AtMost => Signs false true true
  | Equal => Signs false true false | Different => Signs true false true
  end.
Definition is_within s t :=
  implb (below_0 s) (below_0 t) && implb (at_0 s) (at_0 t) && implb (above_0 s) (above_0 t).

Local Ltac each_sign := unfold has; simpl; repeat intros [[-> ?] | [[-> ?] | [-> ?]]]; simpl;
  rewrite ?orb_true_r, ?andb_true_r; simpl.
Local Ltac pick arithmetic :=
  first [left; split; [reflexivity | arithmetic] | right; left; split; [reflexivity | arithmetic]
        | right; right; split; [reflexivity | arithmetic]].

Lemma has_flipped s x : has s x -> has (flipped s) (- x).
Proof. each_sign; pick ltac:(lra). Qed.
Lemma has_shared s t x : has s x -> has t x -> has (shared s t) x.
Proof. each_sign; first [pick ltac:(assumption) | exfalso; lra]. Qed.
Lemma has_sum s t x y : has s x -> has t y -> has (of_sum s t) (x + y).
Proof. each_sign; first [pick ltac:(lra) | pose proof (Rtotal_order (x + y) 0); tauto]. Qed.
Lemma has_product s t x y : has s x -> has t y -> has (of_product s t) (x * y).
Proof. each_sign; pick ltac:(nra). Qed.
Lemma has_square s x : has s x -> has (of_square s) (x * x).
Proof. each_sign; pick ltac:(nra). Qed.
Lemma has_inverse s x : has s x -> has s (/ x).
Proof. intros [[] | [[? ->] | []]]; unfold has; auto using Rinv_lt_0_compat, Rinv_0_lt_compat, Rinv_0. Qed.
Lemma has_power s x : has s x -> forall n, has (of_power s n) (x ^ n).
Proof.
  intros H. fix IH 1. intros [| [| m]]; cbn [of_power pow].
  - right; right. split; [reflexivity | lra].
  - now rewrite Rmult_1_r.
  - rewrite <- Rmult_assoc. apply has_product; [now apply has_square | apply IH].
Qed.
Lemma has_number n : has (of_number n) (IZR n).
Proof. destruct n; unfold has; simpl; pick ltac:(first [reflexivity | now apply IZR_lt]). Qed.
Lemma has_within s t x : is_within s t = true -> has s x -> has t x.
Proof. unfold is_within, has. rewrite !andb_true_iff, !implb_true_iff. tauto. Qed.
Lemma has_gap atoms s a b : holds atoms (Relation s a b) <-> has (of_gap s) (value atoms b - value atoms a).
Proof.
  split.
  - destruct (Rtotal_order (value atoms a) (value atoms b)) as [| []], s; unfold has; simpl; intros;
      first [pick ltac:(lra) | exfalso; lra].
  - destruct s; intros [[] | [[] | []]]; simpl in *; first [discriminate | lra].
Qed.

(* A fact a < b gives the signs of b - a and a - b, and of one side if the other is 0. *)
Definition told (fact : relation) (t : term) : signs :=
  let (s, a, b) := fact in
  let about u v known := if same_term u v then known else Signs true true true in
  shared (shared (about t (Minus b a) (of_gap s)) (about t (Minus a b) (flipped (of_gap s))))
         (shared (about a (Number 0) (about t b (of_gap s))) (about b (Number 0) (about t a (flipped (of_gap s))))).

Fixpoint signs_of (facts : list relation) (t : term) : signs :=
  fold_right (fun fact => shared (told fact t))
    match t with
    | Number n => of_number n
    | Plus a b => of_sum (signs_of facts a) (signs_of facts b)
    | Minus a b => of_sum (signs_of facts a) (flipped (signs_of facts b))
    | Times a b | Over a b => of_product (signs_of facts a) (signs_of facts b)
    | Negative a => flipped (signs_of facts a)
    | Inverse a => signs_of facts a
    | Power a n => of_power (signs_of facts a) n
    | _ => Signs true true true
    end facts.

Lemma has_any x : has (Signs true true true) x.
Proof. unfold has; simpl. pose proof (Rtotal_order x 0). tauto. Qed.

Lemma has_told atoms fact t : holds atoms fact -> has (told fact t) (value atoms t).
Proof.
  destruct fact as [s a b]. intros H%has_gap. pose proof (has_flipped _ _ H) as F. rewrite Ropp_minus_distr in F.
  repeat apply has_shared; repeat (destruct same_term; [subst | apply has_any]);
    simpl in H, F; rewrite ?Rminus_0_r in *; assumption.
Qed.

Lemma has_signs_of atoms facts t : all_hold atoms facts -> has (signs_of facts t) (value atoms t).
Proof.
  intros H.
  assert (narrow : forall t s, has s (value atoms t) ->
            has (fold_right (fun fact => shared (told fact t)) s facts) (value atoms t)).
  { induction facts; simpl in *; intuition auto using has_shared, has_told. }
  induction t; apply narrow; try apply has_any; simpl; unfold Rminus, Rdiv;
    auto using has_number, has_sum, has_flipped, has_product, has_inverse, has_power.
Qed.

(** Quotients of polynomials. The divisor stays factored, so that a sum needs only the least common multiple. *)

Local Notation polynomial := (Pol Z).
Definition p_plus : polynomial -> polynomial -> polynomial := Padd 0%Z Z.add Zeq_bool.
Definition p_times : polynomial -> polynomial -> polynomial := Pmul 0%Z 1%Z Z.add Z.mul Zeq_bool.
Record fraction := Fraction { dividend : polynomial; scale : Z; factors : list polynomial }.

Fixpoint without (p : polynomial) (l : list polynomial) : option (list polynomial) :=
  match l with [] => None | q :: l => if Peq Zeq_bool p q then Some l else option_map (cons q) (without p l) end.
Fixpoint unshared (l m : list polynomial) :=
  match l with
  | [] => ([], m)
  | p :: l => match without p m with Some m => unshared l m | None => let (l, m) := unshared l m in (p :: l, m) end
  end.
Definition expanded (n : Z) := fold_right p_times (Pc n).

Definition f_plus f g :=
  let '(_, (j, k)) := Z.ggcd (scale f) (scale g) in
  let (l, m) := unshared (factors f) (factors g) in
  Fraction (p_plus (p_times (dividend f) (expanded k m)) (p_times (dividend g) (expanded j l)))
           (k * scale f) (factors f ++ m).
Definition f_times f g := Fraction (p_times (dividend f) (dividend g)) (scale f * scale g) (factors f ++ factors g).
Definition f_number n := Fraction (Pc n) 1 [].
Definition f_negative f := f_times f (f_number (-1)).
Definition f_inverse f :=
  match dividend f with
  | Pc n => Fraction (expanded (scale f) (factors f)) n []
  | p => Fraction (expanded (scale f) (factors f)) 1 [p]
  end.
Fixpoint f_power f n := match n with O => f_number 1 | S m => f_times f (f_power f m) end.

Fixpoint fraction_of (inverted : bool) (t : term) : fraction :=
  let finish f := if inverted then f_inverse f else f in
  match t with
  | Atom i => finish (Fraction (mk_X 0%Z 1%Z (Pos.of_succ_nat i)) 1 [])
  | Number n => finish (f_number n)
  | Plus a b => finish (f_plus (fraction_of false a) (fraction_of false b))
  | Minus a b => finish (f_plus (fraction_of false a) (f_negative (fraction_of false b)))
  | Negative a => finish (f_negative (fraction_of false a))
  | Times a b => f_times (fraction_of inverted a) (fraction_of inverted b)
  | Over a b => f_times (fraction_of inverted a) (fraction_of (negb inverted) b)
  | Inverse a => fraction_of (negb inverted) a
  | Power a n => f_power (fraction_of inverted a) n
  | Pi | Call _ _ => f_number 0
  end.

(* Whether every divisor evidently differs from 0. *)
Fixpoint is_rational facts t : bool :=
  match t with
  | Atom _ | Number _ => true
  | Plus a b | Minus a b | Times a b => is_rational facts a && is_rational facts b
  | Over a b => is_rational facts a && is_rational facts b && negb (at_0 (signs_of facts b))
  | Inverse a => is_rational facts a && negb (at_0 (signs_of facts a))
  | Negative a | Power a _ => is_rational facts a
  | Pi | Call _ _ => false
  end.

Section Fractions.
  Variable atoms : list R.
  Let at_atoms : polynomial -> R := Pphi 0 Rplus Rmult IZR atoms.
  Let product := fold_right (fun p x => at_atoms p * x) 1.
  Let extensional := Eq_ext Rplus Rmult Ropp.
  Let almost_ring := Rth_ARth (Eqsth R) extensional RTheory.

  Definition represents f x :=
    IZR (scale f) <> 0 /\ product (factors f) <> 0 /\ at_atoms (dividend f) = x * IZR (scale f) * product (factors f).

  Lemma at_plus p q : at_atoms (p_plus p q) = at_atoms p + at_atoms q.
  Proof. apply (Padd_ok (Eqsth R) extensional almost_ring R_rm). Qed.
  Lemma at_times p q : at_atoms (p_times p q) = at_atoms p * at_atoms q.
  Proof. apply (Pmul_ok (Eqsth R) extensional almost_ring R_rm). Qed.
  Lemma at_same p q : Peq Zeq_bool p q = true -> at_atoms p = at_atoms q.
  Proof. intros H. apply (Peq_ok (Eqsth R) extensional R_rm _ _ H). Qed.
  Lemma at_expanded n l : at_atoms (expanded n l) = IZR n * product l.
  Proof. induction l; simpl; [| rewrite at_times, IHl]; unfold at_atoms; simpl; ring. Qed.
  Lemma product_app l m : product (l ++ m) = product l * product m.
  Proof. induction l; simpl; [| rewrite IHl]; ring. Qed.

  Lemma product_without p l : forall m, without p l = Some m -> product l = at_atoms p * product m.
  Proof.
    induction l as [| q l IH]; simpl; [discriminate |]. destruct Peq eqn:E.
    - intros m [= <-]. now rewrite (at_same _ _ E).
    - destruct without; [| discriminate]. intros m [= <-]. rewrite (IH _ eq_refl). simpl. ring.
  Qed.

  Lemma product_unshared l : forall m, exists c,
    product l = c * product (fst (unshared l m)) /\ product m = c * product (snd (unshared l m)).
  Proof.
    induction l as [| p l IH]; intros m; simpl; [exists 1; split; ring |]. destruct without as [m' |] eqn:E.
    - rewrite (product_without _ _ _ E). destruct (IH m') as (c & -> & ->). exists (at_atoms p * c). split; ring.
    - destruct (IH m) as (c & -> & ->). destruct unshared. exists c. simpl. split; ring.
  Qed.

  Lemma represents_plus f g x y : represents f x -> represents g y -> represents (f_plus f g) (x + y).
  Proof.
    intros (F1 & F2 & F3) (G1 & G2 & G3). unfold f_plus.
    pose proof (Z.ggcd_correct_divisors (scale f) (scale g)) as D. destruct Z.ggcd as (d & j & k), D as [J K].
    destruct (product_unshared (factors f) (factors g)) as (c & L & M). destruct unshared as [l m].
    unfold represents. cbn [scale factors dividend fst snd] in *.
    rewrite at_plus, !at_times, !at_expanded, product_app, F3, G3, mult_IZR.
    rewrite K, mult_IZR in *. rewrite M in *. apply Rmult_neq_0_reg in G1, G2.
    repeat split; try (apply Rmult_integral_contrapositive; tauto). rewrite J, L, mult_IZR. ring.
  Qed.

  Lemma represents_times f g x y : represents f x -> represents g y -> represents (f_times f g) (x * y).
  Proof.
    intros (F1 & F2 & F3) (G1 & G2 & G3). unfold represents. cbn [f_times scale factors dividend].
    rewrite at_times, product_app, mult_IZR, F3, G3. repeat split; auto using Rmult_integral_contrapositive. ring.
  Qed.

  Lemma represents_number n : represents (f_number n) (IZR n).
  Proof. unfold represents, at_atoms. simpl. lra. Qed.

  Lemma represents_negative f x : represents f x -> represents (f_negative f) (- x).
  Proof. replace (- x) with (x * -1) by ring. intros. now apply represents_times, represents_number. Qed.

  Lemma represents_power f x n : represents f x -> represents (f_power f n) (x ^ n).
  Proof. intros. induction n; [apply represents_number | now apply represents_times]. Qed.

  Lemma represents_inverse f x : x <> 0 -> represents f x -> represents (f_inverse f) (/ x).
  Proof.
    intros X (F1 & F2 & F3). unfold f_inverse, represents.
    assert (at_atoms (dividend f) <> 0) by (rewrite F3; auto using Rmult_integral_contrapositive).
    destruct (dividend f) as [n | |]; cbn [scale factors dividend product fold_right];
      [change (IZR n) with (at_atoms (Pc n)) | ..]; rewrite at_expanded; repeat split; try lra; rewrite F3; now field.
  Qed.

  Variable facts : list relation.
  Hypothesis facts_hold : all_hold atoms facts.

  Lemma not_zero t : negb (at_0 (signs_of facts t)) = true -> value atoms t <> 0.
  Proof. destruct (has_signs_of atoms facts t facts_hold) as [[] | [[-> _] | []]]; intros; try discriminate; lra. Qed.

  Lemma represents_term t : is_rational facts t = true ->
    represents (fraction_of false t) (value atoms t)
    /\ (value atoms t <> 0 -> represents (fraction_of true t) (/ value atoms t)).
  Proof.
    assert (finish : forall f x, represents f x -> represents f x /\ (x <> 0 -> represents (f_inverse f) (/ x)))
      by auto using represents_inverse.
    induction t; cbn [is_rational fraction_of value negb]; rewrite ?andb_true_iff; try discriminate; intros H.
    - apply finish. unfold represents, at_atoms. cbn [scale factors dividend product fold_right].
      rewrite <- (mkX_ok (Eqsth R) extensional almost_ring R_rm). lra.
    - apply finish, represents_number.
    - apply finish, represents_plus; tauto.
    - apply finish, represents_plus, represents_negative; tauto.
    - rewrite Rinv_mult. split; [| intros N%Rmult_neq_0_reg]; apply represents_times; tauto.
    - destruct H as [H N%not_zero]. unfold Rdiv. rewrite Rinv_mult, Rinv_inv.
      split; [| intros M%Rmult_neq_0_reg]; apply represents_times; tauto.
    - apply finish, represents_negative; tauto.
    - destruct H as [H N%not_zero]. rewrite Rinv_inv. tauto.
    - split; [apply represents_power; tauto |]. rewrite <- pow_inv. destruct n; [intros; apply represents_number |].
      intros N%Rmult_neq_0_reg. apply represents_power. tauto.
  Qed.

  Definition is_evident (goal : relation) (form : term) : bool :=
    let (s, a, b) := goal in
    let difference := Minus (Minus b a) form in
    is_within (signs_of facts form) (of_gap s) && is_rational facts difference
    && Peq Zeq_bool (dividend (fraction_of false difference)) (Pc 0%Z).

  Theorem evident_holds goal form : is_evident goal form = true -> holds atoms goal.
  Proof.
    destruct goal as [s a b]. unfold is_evident. rewrite !andb_true_iff. intros [[W D] E%at_same].
    destruct (represents_term _ D) as [(F1 & F2 & F3) _]. rewrite F3 in E.
    do 2 (apply Rmult_integral in E; destruct E as [E |]; [| contradiction]).
    apply has_gap. simpl in E. rewrite (Rminus_diag_uniq _ _ E). now apply (has_within _ _ _ W), has_signs_of.
  Qed.
End Fractions.

Ltac evident form hypotheses :=
  let known := type of hypotheses in
  with_terms false known form ltac:(fun atoms facts goal form =>
    refine (evident_holds atoms facts hypotheses goal form _); vm_cast_no_check (eq_refl true)).
